//! `scree view`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::process::ExitCode;

use super::terminal;
use crate::error::Result;
use crate::viewer::Server;

const EXAMPLES: &str = "\
Examples:
  scree view                    Serve out/ at http://127.0.0.1:8080/
  scree view out/hill --port 0  Serve one run on any free port

To see a remote machine's runs, forward the port: ssh -L 8080:127.0.0.1:8080 HOST";

/// Serve a folder of runs to a browser
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder to serve. Nothing outside it can be read
    #[arg(default_value = "out")]
    dir: PathBuf,
    /// The address to listen on. With any but a loopback one, whoever can reach it can read the folder
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// The port to listen on; 0 takes a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let server = Server::bind(&args.dir, SocketAddr::new(args.host, args.port))?;
    if !args.host.is_loopback() {
        terminal::warn(format_args!(
            "whoever can reach this machine can read {}, with no password",
            args.dir.display()
        ));
    }
    terminal::print(format_args!("http://{}/", server.address()?))?;
    terminal::note(format_args!("Serving {}. Ctrl-C stops it.", args.dir.display()));
    server.serve().map(|()| ExitCode::SUCCESS)
}
