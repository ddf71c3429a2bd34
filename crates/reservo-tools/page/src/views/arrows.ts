// Makes the schedule one stop for the Tab key, with the arrow keys moving inside it.

export function moveByArrows(scroller: HTMLElement) {
  const rows = [...scroller.querySelectorAll(".track")]
    .map((track) => [...track.querySelectorAll("button")])
    .filter((row) => row.length > 0);
  let stop: HTMLElement = rows[0]?.[0] ?? scroller;
  for (const item of rows.flat()) item.tabIndex = -1;
  stop.tabIndex = 0;

  scroller.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    stop.tabIndex = -1;
    stop = target;
    stop.tabIndex = 0;
  });
  scroller.addEventListener("keydown", (event) => {
    const index = rows.findIndex((row) => row.some((item) => item === stop));
    const row: HTMLElement[] = rows[index] ?? [];
    const atSameTime = (other?: HTMLElement[]) =>
      other?.find((item) => item.offsetLeft + item.offsetWidth > stop.offsetLeft + 1) ?? other?.at(-1);
    const moves: Record<string, HTMLElement | undefined> = {
      ArrowLeft: row[row.indexOf(stop) - 1],
      ArrowRight: row[row.indexOf(stop) + 1],
      ArrowUp: atSameTime(rows[index - 1]),
      ArrowDown: atSameTime(rows[index + 1]),
      Home: row[0],
      End: row.at(-1),
    };
    const next = index < 0 ? undefined : moves[event.key];
    if (next) event.preventDefault();
    next?.focus();
  });
}
