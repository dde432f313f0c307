//! Finds the addresses that messages name: where a connection went, and where a server listens.

use std::fmt;
use std::net::IpAddr;

use super::Pattern;
use crate::model::Str;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    /// In lower case. Empty for a server that listens on every address.
    pub host: Str,
    pub port: Option<u32>,
}

impl Address {
    pub fn new(host: &str, port: Option<u32>) -> Self {
        Self { host: host.trim_matches(['[', ']']).trim_end_matches('.').to_ascii_lowercase().into(), port }
    }

    pub fn ip(&self) -> Option<IpAddr> {
        self.host.parse::<IpAddr>().ok().map(|ip| ip.to_canonical())
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.ip().is_some_and(|ip| ip.is_loopback())
    }

    /// Whether it stands for every address of the pod.
    pub fn is_wildcard(&self) -> bool {
        matches!(self.host.as_str(), "" | "*" | "+") || self.ip().is_some_and(|ip| ip.is_unspecified())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.port {
            Some(port) if self.host.contains(':') => write!(f, "[{}]:{port}", self.host),
            Some(port) => write!(f, "{}:{port}", self.host),
            None => f.write_str(&self.host),
        }
    }
}

/// The first that matches wins, so a name that could not be looked up stands before its resolver's address.
static DIALLED: [Pattern; 13] = [
    Pattern::new(r" HOST could not be resolved \("),
    Pattern::new(r"\blookup HOST(?: on |: )"),
    Pattern::new(
        r#"(?:UnknownHostException: (?:Failed to resolve ')?|getaddrinfo E\w+ |translate host name \\*"|host not found in (?:\w+ )?\\*"|resolution failed for (?:target )?(?:dns:/*)?|errors resolving |(?i:resolve) host(?: address)?:? '?|(?:Failed to|can't) resolve '|server can't find |bad address '|server host ')HOST(?::PORT)?"#,
    ),
    Pattern::new(r#"server at \\*"HOST\\*"(?: \([^)]*\))?, port PORT"#),
    Pattern::new(r"(?:host=|call failed \()'HOST', (?:port=)?PORT"),
    // The brackets keep `HOST` in the error's name from being taken for a host.
    Pattern::new(r"(?:ipv[46]:|dial tcp[46]? |ECONNREFUSED |ETIMEDOUT |EH[O]STUNREACH |ENETUNREACH )HOST:PORT"),
    Pattern::new(r"server on 'HOST(?::PORT)?'"),
    Pattern::new(r"(?i:connect) to HOST(?: \([^)]*\))? port PORT"),
    // Java prints an address as `name/ip:port`.
    Pattern::new(
        r"(?:(?i:connect(?:ion|ing)?) (?:to|on) (?:\w+ at )?|refused:? \(?|out: |known \(|node -?\d+ \()HOST(?:/\S*?)?:PORT",
    ),
    Pattern::new(r"[ (]/HOST:PORT"),
    Pattern::new(r#"upstream: \\*"\w+://HOST:PORT"#),
    Pattern::new(r"\b(?P<scheme>\w+)://(?:[^\s/]*@)?HOST(?::PORT)?"),
    Pattern::new(r"available for (?:service: )?HOST"),
];

/// The address of the connection that a message complains about.
pub fn dialled(message: &str) -> Option<Address> {
    let found = DIALLED.iter().find_map(|pattern| pattern.find(message))?;
    Some(Address::new(found.get("host")?, found.port().or_else(|| usual_port(found.get("scheme")?))))
}

/// The address that a program says it will connect to.
pub fn announced(message: &str) -> Option<Address> {
    static SAID: Pattern =
        Pattern::new(r"(?i:\b(?:url|uri|address|host|server|endpoint)[:=]|connecting to) ?(?:\w+://)?HOST:PORT");
    let found = SAID.find(message).filter(|_| listening(message).is_none())?;
    Some(Address::new(found.get("host")?, found.port()))
}

pub fn usual_port(scheme: &str) -> Option<u32> {
    match scheme {
        "http" | "ws" => Some(80),
        "https" | "wss" => Some(443),
        _ => None,
    }
}

/// The name server that a failed lookup asked.
pub fn resolver(message: &str) -> Option<Address> {
    static ASKED: Pattern = Pattern::new(r"\blookup \S+ on HOST:53\b");
    Some(Address::new(ASKED.find(message)?.get("host")?, None))
}

/// The address on which a message says that a server listens.
pub fn listening(message: &str) -> Option<Address> {
    static SAID: [Pattern; 2] = [
        Pattern::new(
            r#"(?i)\b(?P<verb>listen(?:ing)?|serving|running|started|starting)(?: [\w/]+){0,3} (?:on|at)\b[: ]*(?P<noun>(?:(?:tcp|https?|ipv[46]|address|port(?:\(s\))?)[: =]+)*)\\*"?(?:\w+://)?(?P<own>localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|::|\*|\+)?(?P<colon>\\*"?, port |:)?PORT(?:$|[^:.-]|\.(?:$|\D))"#,
        ),
        Pattern::new(
            r#"(?i)\b(?P<verb>listen|ready for connections|Running mode).{0,60}?(?:addr(?:ess)?|port)"?[=:] ?"?(?:(?P<own>localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\])?:)?PORT(?:$|[^:.-]|\.(?:$|\D))"#,
        ),
    ];
    let found = SAID.iter().find_map(|pattern| pattern.find(message))?;
    // `started at 1200` could be anything.
    let is_port = found.get("colon").is_some()
        || found.get("noun").is_none_or(|noun| !noun.is_empty())
        || found.get("verb")?.to_ascii_lowercase().starts_with("listen");
    is_port.then_some(Address::new(found.get("own").unwrap_or_default(), Some(found.port()?)))
}
