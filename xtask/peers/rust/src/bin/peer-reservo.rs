//! The same minimal server on Reservo's protocol and transport crates.

use reservo_peers::Rooms;
use reservo_protocol::{Server, Session, Tool, ToolError};

fn main() -> reservo_peers::Result<()> {
    let (rooms, refuse) =
        (Rooms::open()?, |error: Box<dyn std::error::Error>| ToolError::new("refused", error.to_string()));
    let server = Server::new("peer", "1")
        .tool(Tool::new("get_quote", move |rooms: Rooms, wish| async move { rooms.quote(wish).map_err(refuse) }))
        .tool(Tool::new("book_room", move |rooms: Rooms, wish| async move { rooms.book(wish).map_err(refuse) }));
    Ok(reservo_transport::serve_stdio(|| Session::new(server, rooms))?)
}
