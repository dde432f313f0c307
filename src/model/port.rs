//! These types read ports and protocols, with the defaults that the API server would fill in.

use std::fmt;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer};

use super::Str;

/// A port given by number or by name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Port {
    Number(u32),
    Name(Str),
}

impl Default for Port {
    fn default() -> Self {
        Self::Number(0)
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl<'de> Deserialize<'de> for Port {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NumberOrName;
        impl Visitor<'_> for NumberOrName {
            type Value = Port;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a port number or name")
            }

            fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<Port, E> {
                number.try_into().map(Port::Number).map_err(E::custom)
            }

            fn visit_str<E>(self, name: &str) -> Result<Port, E> {
                Ok(if name.is_empty() { Port::default() } else { Port::Name(name.into()) })
            }

            fn visit_unit<E>(self) -> Result<Port, E> {
                Ok(Port::default())
            }
        }
        deserializer.deserialize_any(NumberOrName)
    }
}

/// A port's protocol, TCP when it is left out.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Protocol(pub Str);

impl Default for Protocol {
    fn default() -> Self {
        Self(Str::const_new("TCP"))
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}
