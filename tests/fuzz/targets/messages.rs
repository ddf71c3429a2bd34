//! Framing, the envelope and arguments. Whatever comes in, each line that goes out is JSON.
#![no_main]

use reservo_protocol::{Link, Server, Session, Tool, ToolError};
use reservo_transport::Connection;
use tokio::io::AsyncWriteExt;

#[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
struct Input {
    text: Option<String>,
    number: Option<u32>,
    flag: Option<bool>,
    list: Option<Vec<String>>,
}

async fn echo((): (), input: Input) -> Result<Input, ToolError> {
    Ok(input)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((piece, bytes)) = bytes.split_first() else { return };
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(async {
        // The first byte decides where reads are cut.
        let ((mut input, their_input), (output, their_output)) =
            (tokio::io::duplex(8 + usize::from(*piece)), tokio::io::duplex(1 << 22));
        let session = Session::new(Server::new("fuzz", "1").tool(Tool::new("echo", echo)), ());
        let serving = Connection::new(their_input, their_output).serve(session, std::future::pending());
        let (served, ()) = tokio::join!(serving, async move { input.write_all(bytes).await.unwrap() });
        served.unwrap();
        let mut replies = Connection::new(output, tokio::io::sink());
        while let Some(line) = replies.receive().await.unwrap() {
            serde_json::from_slice::<&serde_json::value::RawValue>(&line).unwrap();
        }
    });
});
