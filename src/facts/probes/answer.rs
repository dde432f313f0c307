//! Reads from the kubelet's event which answer a probe got.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ProbeAnswer {
    Refused,
    /// A gRPC probe tells neither a closed port nor another protocol from a slow server.
    NoGrpcConnection,
    Timeout,
    Status(u16),
    /// Bytes that are not HTTP.
    NotHttp,
    NotTls,
    NotGrpc,
    /// The server hung up without a word.
    Closed,
    UnknownPortName,
    Other,
}

/// The first that is found wins. The words are those of Go's net/http and crypto/tls, and of the kubelet's gRPC prober.
const PHRASES: [(&str, ProbeAnswer); 15] = [
    ("malformed HTTP", ProbeAnswer::NotHttp),
    ("gave HTTP response to HTTPS client", ProbeAnswer::NotTls),
    ("does not look like a TLS handshake", ProbeAnswer::NotTls),
    ("does not implement the grpc health protocol", ProbeAnswer::NotGrpc),
    ("frame too large", ProbeAnswer::NotGrpc),
    ("onnection refused", ProbeAnswer::Refused),
    ("failed to connect service", ProbeAnswer::NoGrpcConnection),
    ("strconv.Atoi", ProbeAnswer::UnknownPortName),
    ("deadline exceeded", ProbeAnswer::Timeout),
    ("Timeout exceeded", ProbeAnswer::Timeout),
    ("timed out", ProbeAnswer::Timeout),
    ("i/o timeout", ProbeAnswer::Timeout),
    ("did not complete within", ProbeAnswer::Timeout),
    (": EOF", ProbeAnswer::Closed),
    ("connection reset by peer", ProbeAnswer::Closed),
];

impl ProbeAnswer {
    pub fn of(message: &str) -> Self {
        let status = message.split_once("statuscode: ").and_then(|(_, rest)| rest.get(..3)?.parse().ok());
        let phrase = || PHRASES.iter().find(|(phrase, _)| message.contains(phrase)).map(|(_, answer)| *answer);
        status.map(Self::Status).or_else(phrase).unwrap_or(Self::Other)
    }

    /// Whether a server that is merely starting or slow would not give it.
    pub fn is_conclusive(self) -> bool {
        matches!(
            self,
            Self::NotHttp | Self::NotTls | Self::NotGrpc | Self::UnknownPortName | Self::Status(400..=405 | 415)
        )
    }
}
