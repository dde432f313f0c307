//! Lists the protocols in which a probe can ask.

use crate::model::Probe;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Handler {
    Http,
    Https,
    Grpc,
    Tcp,
    Exec,
}

impl Handler {
    pub fn of(probe: &Probe) -> Self {
        match (&probe.http_get, &probe.grpc, &probe.tcp_socket) {
            (Some(get), ..) if get.scheme.eq_ignore_ascii_case("HTTPS") => Self::Https,
            (Some(_), ..) => Self::Http,
            (_, Some(_), _) => Self::Grpc,
            (.., Some(_)) => Self::Tcp,
            _ => Self::Exec,
        }
    }

    /// Its key in a probe.
    pub fn field(self) -> &'static str {
        ["httpGet", "httpGet", "grpc", "tcpSocket", "exec"][self as usize]
    }

    pub fn name(self) -> &'static str {
        ["HTTP", "HTTPS", "gRPC", "plain TCP", "a command"][self as usize]
    }

    /// By the convention that a port's name begins with its protocol.
    pub(super) fn of_port_name(name: &str) -> Option<Self> {
        Some(match name.split('-').next()? {
            "grpc" => Self::Grpc,
            "https" => Self::Https,
            "http" => Self::Http,
            "tcp" | "redis" | "mysql" | "postgres" | "postgresql" | "mongo" | "mongodb" | "amqp" => Self::Tcp,
            _ => return None,
        })
    }
}
