//! Reservo's binary.

fn main() -> std::process::ExitCode {
    reservo_server::main()
}
