//! Finds the addresses in a container's environment, its arguments and the ConfigMaps that it reads.

use std::fmt;

use foldhash::HashMap;

use crate::facts::container::variable_sources;
use crate::facts::logs::{Address, Pattern, usual_port};
use crate::model::{Cluster, Container, Evidence, Found, Origin, Pod, Str};

/// Where an address is configured.
#[derive(Debug, Clone)]
pub struct Setting {
    pub container: Str,
    pub holder: AddressHolder,
    /// The pod, or the ConfigMap.
    origin: Origin,
    /// Not used for a ConfigMap, whose key is in the holder.
    place: SettingPlace,
}

/// Where a pod has a value: its list of containers and the index there, then the container's list and the index there.
/// Few of a cluster's settings are ever cited, so no path is written out before that.
type SettingPlace = [(&'static str, usize); 2];

impl Setting {
    pub fn evidence(&self) -> Evidence {
        let [(containers, container), (list, index)] = self.place;
        let item = format!("spec.{containers}[{container}].{list}[{index}]");
        let field = match &self.holder {
            AddressHolder::Variable(..) => format!("{item}.value"),
            AddressHolder::ConfigMap(_, key) => format!("data.{key}"),
            AddressHolder::Arguments => item,
        };
        Evidence::field(self.origin, field)
    }
}

/// `DB_ADDR of container web`
impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.holder {
            AddressHolder::Variable(name, _) => write!(f, "{name} of container {}", self.container),
            AddressHolder::ConfigMap(name, key) => write!(f, "{key} of ConfigMap {name}"),
            AddressHolder::Arguments => write!(f, "the arguments of container {}", self.container),
        }
    }
}

/// What holds an address.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum AddressHolder {
    /// Its name, and whether its value is the address and no more.
    Variable(Str, bool),
    /// The ConfigMap and its key.
    ConfigMap(Str, Str),
    Arguments,
}

/// A name that ends in one of these holds a host even without a port.
const HOST_WORDS: [&str; 12] =
    ["HOST", "HOSTS", "HOSTNAME", "ADDR", "ADDRS", "ADDRESS", "SERVER", "SERVERS", "ENDPOINT", "URL", "URI", "BROKERS"];
/// A name with one of these tells of the container's own address, or of something that only looks like one.
const OWN_WORDS: [&str; 15] = [
    "LISTEN",
    "BIND",
    "ADVERTISE",
    "PUBLIC",
    "EXTERNAL",
    "ALLOWED",
    "ORIGIN",
    "CORS",
    "NO_PROXY",
    "IMAGE",
    "VIRTUAL",
    "VHOST",
    "REDIRECT",
    "PASSWORD",
    "SECRET",
];

/// The addresses in one value. `name` is empty for an argument.
pub fn addresses(name: &str, value: &str) -> Vec<Address> {
    static URL: Pattern = Pattern::new(
        r"(?:\b(?P<scheme>[a-z][a-z0-9]*)(?:\+\w+)?:///?(?:[^\s/]*@)?|@tcp\()HOST(?::PORT)?(?:[/?#,;)\s]|$)",
    );
    static PAIRS: Pattern = Pattern::new(r"(?i)\b(?:host|server)=HOST[; ](?:\s*port=PORT)?");
    static BARE: Pattern = Pattern::new(r"^HOST(?::PORT)?$");
    let has_colon = value.contains(':');
    let name: Str =
        name.chars().map(|it| if matches!(it, '-' | '.') { '_' } else { it.to_ascii_uppercase() }).collect();
    let holds_host = HOST_WORDS.iter().any(|word| name.ends_with(word) && name != *word);
    if !has_colon && !holds_host && !value.contains('=') || OWN_WORDS.iter().any(|word| name.contains(word)) {
        return Vec::new();
    }
    if let Some((flag, value)) =
        value.strip_prefix('-').and_then(|flag| flag.split_once('=')).filter(|_| name.is_empty())
    {
        return addresses(&format!("_{flag}"), value);
    }
    let is_network = |scheme: &str| !matches!(scheme, "file" | "unix" | "s3" | "gs" | "sqlite" | "spiffe" | "docker");
    let urls = URL.all(value).filter(|url| url.get("scheme").is_none_or(is_network)).chain(PAIRS.all(value));
    let urls = urls
        .filter_map(|url| Some(Address::new(url.get("host")?, url.port().or_else(|| usual_port(url.get("scheme")?)))));
    let bare =
        value.split(',').filter_map(|part| BARE.find(part.trim())).filter(|bare| bare.port().is_some() || holds_host);
    let bare = bare.filter_map(|bare| Some(Address::new(bare.get("host")?, bare.port())));
    let is_host = |address: &Address| {
        !address.is_wildcard()
            && !matches!(address.host.as_str(), "true" | "false" | "none" | "null")
            && (address.ip().is_some() || address.host.starts_with(char::is_alphabetic))
    };
    urls.chain(bare).filter(is_host).collect()
}

/// The addresses in each variable, by its name and value. Many workloads have the same ones.
pub type ParsedVariables<'a> = HashMap<(&'a str, &'a str), Vec<Address>>;

pub fn of_pod<'a>(cluster: &Cluster, pod: &'a Found<Pod>, parsed: &mut ParsedVariables<'a>) -> Vec<(Address, Setting)> {
    let mut found = Vec::new();
    for (containers, number, container) in pod.spec.all_containers() {
        let mut add = |address, holder, origin, item| {
            let place = [(containers, number), item];
            found.push((address, Setting { container: container.name.clone(), holder, origin, place }))
        };
        for (index, variable) in container.env.iter().enumerate() {
            let (name, value) = (variable.name.as_str(), variable.value.as_str());
            for mut address in parsed.entry((name, value)).or_insert_with(|| addresses(name, value)).iter().cloned() {
                let holder = AddressHolder::Variable(variable.name.into(), address.to_string() == value);
                address.port = address.port.or_else(|| port_beside(container, &variable.name));
                add(address, holder, pod.origin, ("env", index));
            }
        }
        for (field, words) in [("command", &container.command), ("args", &container.args)] {
            for (index, word) in words.iter().enumerate() {
                // The value of `--flag value` goes by the flag's name.
                let flag = index
                    .checked_sub(1)
                    .map(|before| words[before].as_str())
                    .filter(|it| it.starts_with('-') && !word.starts_with('-'));
                for address in addresses(flag.unwrap_or_default(), word) {
                    add(address, AddressHolder::Arguments, pod.origin, (field, index));
                }
            }
        }

        for source in variable_sources(container).filter_map(|source| source.config_map.as_ref()) {
            let Some(map) = cluster.other("ConfigMap", pod.namespace(), &source.name) else { continue };
            let data = map.body["data"].as_object().into_iter().flatten();
            for (key, value) in data.filter(|(key, _)| source.key.is_empty() || source.key == **key) {
                for address in addresses(key, value.as_str().unwrap_or_default()) {
                    add(
                        address,
                        AddressHolder::ConfigMap(source.name.clone(), key.into()),
                        map.origin,
                        Default::default(),
                    );
                }
            }
        }
    }
    found
}

/// The value of `DB_PORT`, for `DB_HOST`.
fn port_beside(container: &Container, name: &str) -> Option<u32> {
    let stem = name.strip_suffix("HOST")?;
    let port = container.env.iter().find(|variable| variable.name.strip_suffix("PORT") == Some(stem))?;
    port.value.parse().ok()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    #[test]
    fn finds_addresses_and_nothing_else() {
        for (name, value, wanted) in [
            ("CART", "cart:7070", "cart:7070"),
            ("DB_HOST", "db.data", "db.data"),
            ("DSN", "postgres://u:p@db:5432/shop?sslmode=off", "db:5432"),
            ("DSN", "jdbc:mysql://db/shop", "db"),
            ("DSN", "u:p@tcp(db:3306)/shop", "db:3306"),
            ("DSN", "Host=db;Port=5432;User=u", "db:5432"),
            ("BROKERS", "a:9092,b:9092", "a:9092 b:9092"),
            ("", "--upstream=http://api", "api:80"),
            ("", "--listen-address=web:80", ""),
            ("MODE", "production", ""),
            ("START", "12:30", ""),
            ("HELPER_IMAGE", "alpine:3", ""),
            ("METRICS_ADDR", "0.0.0.0:9090", ""),
            ("API_URL", "http://$(API_HOST):80", ""),
        ] {
            assert_eq!(super::addresses(name, value).iter().join(" "), wanted, "{value}");
        }
    }
}
