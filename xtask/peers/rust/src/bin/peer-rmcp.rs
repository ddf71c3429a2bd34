//! The minimal server on the official Rust SDK, in its fastest set-up: polled pipes, one thread, SQLite inline.

use reservo_peers::{Answer, Rooms, Wish};
use rmcp::handler::server::tool::ToolRouter;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{Json, ServerHandler, ServiceExt, tool, tool_handler, tool_router};

#[derive(Clone)]
struct Peer {
    rooms: Rooms,
    router: ToolRouter<Self>,
}

#[tool_router]
impl Peer {
    #[tool(description = "Prices a booking")]
    fn get_quote(&self, Parameters(wish): Parameters<Wish>) -> Result<Json<Answer>, String> {
        self.rooms.quote(wish).map(Json).map_err(|error| error.to_string())
    }

    #[tool(description = "Books a room")]
    fn book_room(&self, Parameters(wish): Parameters<Wish>) -> Result<Json<Answer>, String> {
        self.rooms.book(wish).map(Json).map_err(|error| error.to_string())
    }
}

#[tool_handler(router = self.router)]
impl ServerHandler for Peer {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> reservo_peers::Result<()> {
    let peer = Peer { rooms: Rooms::open()?, router: Peer::tool_router() };
    peer.serve(rmcp::transport::io::stdio_pipes()).await?.waiting().await?;
    Ok(())
}
