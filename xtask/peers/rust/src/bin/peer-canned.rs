//! The floor: one fixed reply to each request, with nothing parsed.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

const REPLY: &[u8] =
    b"{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"content\":[],\"structuredContent\":{\"bookable\":true}}}\n";

fn main() -> io::Result<()> {
    let (mut input, mut output, mut line) =
        (BufReader::with_capacity(1 << 16, io::stdin()), BufWriter::new(io::stdout()), String::new());
    while input.read_line(&mut line)? > 0 {
        if line.contains("\"id\"") {
            output.write_all(REPLY)?;
        }
        if input.buffer().is_empty() {
            output.flush()?;
        }
        line.clear();
    }
    Ok(())
}
