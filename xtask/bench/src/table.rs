//! Collects samples, and prints their medians as a Markdown table.

pub(crate) struct Table {
    title: String,
    columns: Vec<String>,
    rows: Vec<(String, Vec<Vec<f64>>)>,
}

impl Table {
    pub(crate) fn new(title: &str, columns: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { title: title.into(), columns: columns.into_iter().map(|it| it.to_string()).collect(), rows: Vec::new() }
    }

    pub(crate) fn record(&mut self, row: &str, column: usize, sample: f64) {
        let index = self.rows.iter().position(|(name, _)| name == row).unwrap_or_else(|| {
            self.rows.push((row.into(), vec![Vec::new(); self.columns.len()]));
            self.rows.len() - 1
        });
        self.rows[index].1[column].push(sample);
    }

    /// Each ratio divides one column by another.
    pub(crate) fn print(mut self, ratios: &[(usize, usize)]) {
        let ratio_names = ratios.iter().map(|&(a, b)| format!("{} / {}", self.columns[a], self.columns[b]));
        let headings: Vec<String> = self.columns.iter().cloned().chain(ratio_names).collect();
        println!("\n| {} | {} |\n|---|{}", self.title, headings.join(" | "), "--:|".repeat(headings.len()));
        for (name, samples) in &mut self.rows {
            let medians: Vec<_> = samples.iter_mut().map(|samples| percentile(samples, 50)).collect();
            let ratios = ratios.iter().map(|&(a, b)| Some(medians[a]? / medians[b]?));
            let cells: Vec<_> =
                medians.iter().copied().chain(ratios).map(|it| it.map_or(String::new(), figure)).collect();
            println!("| {name} | {} |", cells.join(" | "));
        }
    }
}

pub(crate) fn percentile(samples: &mut [f64], percent: usize) -> Option<f64> {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() * percent / 100).copied()
}

/// About three significant digits.
fn figure(value: f64) -> String {
    match value {
        10_000.0.. => format!("{:.0}k", value / 1000.0),
        100.0.. => format!("{value:.0}"),
        10.0.. => format!("{value:.1}"),
        _ => format!("{value:.2}"),
    }
}
