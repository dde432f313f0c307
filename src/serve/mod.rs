//! This module offers a snapshot as a read-only API server on loopback, so that kubectl, k9s and anything else that
//! reads a kubeconfig can look at it. Every request needs the token from that kubeconfig.

mod access;
mod discovery;
mod failure;
mod fields;
mod http;
mod logs;
mod objects;
mod packed;
mod reply;
mod request;
mod resources;
mod routes;
mod store;

use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use failure::Failure;
use reply::Reply;
use request::Request;
pub use store::Store;

/// An access review is the only request with a body that is read.
const LONGEST_BODY: u64 = 64 << 10;

pub struct Server {
    pub address: SocketAddr,
    token: String,
}

impl Server {
    /// Answers on other threads until the process ends. Port 0 is any free one.
    pub fn start(store: Store, port: u16) -> io::Result<Self> {
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let server = Self { address: listener.local_addr()?, token: hex::encode(random) };
        let token = server.token.clone();
        http::serve(listener, move |request, body| answer(&store, &token, request, body));
        Ok(server)
    }

    /// client-go sends `token` over TLS only, but the name to impersonate always (tools/clientcmd/client_config.go).
    pub fn kubeconfig(&self, cluster: &str) -> Value {
        // k9s makes folders of these names, and nobody should take this context for the real one.
        let name = format!("inquest-{}", cluster.replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "contexts": [{"name": name, "context": {"cluster": name, "user": "inquest"}}],
            "clusters": [{"name": name, "cluster": {"server": format!("http://{}", self.address)}}],
            "users": [{"name": "inquest", "user": {"token": self.token, "as": self.token}}],
        })
    }
}

fn answer(store: &Store, token: &str, mut request: Request, body: &mut dyn Read) -> Reply {
    let offered = [request.header("authorization").trim_start_matches("Bearer "), request.header("impersonate-user")];
    // Comparing digests takes no longer for a guess that starts right.
    let reply = if offered.iter().any(|offered| Sha256::digest(offered) == Sha256::digest(token)) {
        // A body that breaks off is an invalid one.
        let _ = body.take(LONGEST_BODY).read_to_end(&mut request.body);
        routes::answer(store, &request)
    } else {
        Err(Failure::Unauthorized)
    };
    reply.unwrap_or_else(|failure| failure.reply(&request))
}
