//! A shop's order server, on `reservo-protocol` and `reservo-transport` alone.
//!
//! `cargo run --example tienda` serves it on stdio. Each input type's doc comments are what the model reads.

use reservo_protocol::{Server, Session, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use tokio::sync::Mutex;

const PLAZO_DIAS: u32 = 30;

type Tienda = Arc<Mutex<Vec<Pedido>>>;

#[derive(Clone, Serialize, JsonSchema)]
struct Pedido {
    id_pedido: u32,
    #[serde(skip)]
    email: &'static str,
    estado: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    dias_desde_entrega: Option<u32>,
    /// El motivo de la devolución, si hay una abierta.
    #[serde(skip_serializing_if = "Option::is_none")]
    devolucion: Option<String>,
}

fn pedido(pedidos: &mut [Pedido], id: u32) -> Result<&mut Pedido, ToolError> {
    let desconocido =
        || ToolError::new("pedido_desconocido", format!("No existe el pedido {id}. Prueba con pedidos_de_cliente."));
    pedidos.iter_mut().find(|pedido| pedido.id_pedido == id).ok_or_else(desconocido)
}

/// Da el estado de un pedido.
#[derive(Deserialize, JsonSchema)]
struct Buscar {
    id_pedido: u32,
}

async fn buscar_pedido(tienda: Tienda, Buscar { id_pedido }: Buscar) -> Result<Pedido, ToolError> {
    pedido(&mut tienda.lock().await, id_pedido).cloned()
}

/// Da los números de pedido de un cliente, o ninguno.
#[derive(Deserialize, JsonSchema)]
struct Cliente {
    email: String,
}

#[derive(Serialize, JsonSchema)]
struct Numeros {
    pedidos: Vec<u32>,
}

async fn pedidos_de_cliente(tienda: Tienda, Cliente { email }: Cliente) -> Result<Numeros, ToolError> {
    let (pedidos, email) = (tienda.lock().await, email.trim().to_lowercase());
    Ok(Numeros {
        pedidos: pedidos.iter().filter(|pedido| pedido.email == email).map(|pedido| pedido.id_pedido).collect(),
    })
}

/// Abre la devolución de un pedido entregado hace 30 días o menos.
#[derive(Deserialize, JsonSchema)]
struct Devolver {
    id_pedido: u32,
    motivo: String,
}

async fn solicitar_devolucion(tienda: Tienda, Devolver { id_pedido, motivo }: Devolver) -> Result<Pedido, ToolError> {
    let mut pedidos = tienda.lock().await;
    let pedido = pedido(&mut pedidos, id_pedido)?;
    match pedido.dias_desde_entrega {
        None => return Err(ToolError::new("no_entregado", format!("Aún no se ha entregado: está {}.", pedido.estado))),
        Some(dias) if dias > PLAZO_DIAS => {
            return Err(ToolError::new(
                "fuera_de_plazo",
                format!("Se entregó hace {dias} días, y el plazo es de {PLAZO_DIAS}."),
            ));
        }
        Some(_) => pedido.devolucion.get_or_insert(motivo),
    };
    Ok(pedido.clone())
}

fn main() -> std::io::Result<()> {
    let pedidos = [
        (4471, "ana@ejemplo.com", "en reparto", None),
        (4480, "ana@ejemplo.com", "entregado", Some(12)),
        (4502, "luis@ejemplo.com", "entregado", Some(45)),
    ]
    .map(|(id_pedido, email, estado, dias)| Pedido {
        id_pedido,
        email,
        estado,
        dias_desde_entrega: dias,
        devolucion: None,
    });
    let server = Server::new("tienda", "1.0.0")
        .tool(Tool::new("buscar_pedido", buscar_pedido).read_only())
        .tool(Tool::new("pedidos_de_cliente", pedidos_de_cliente).read_only())
        .tool(Tool::new("solicitar_devolucion", solicitar_devolucion).additive().idempotent());
    reservo_transport::serve_stdio(|| Session::new(server, Arc::new(Mutex::new(pedidos.to_vec()))))
}
