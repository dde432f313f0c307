//! Any environment variable may hold a secret, so this module masks them all. It keeps only what a diagnosis needs: the
//! host and port of an address, and a few plain settings.

use super::lines::Place;
use super::table::named;
use super::{MARK, Tally, lines, names, pattern, tokens, untagged};

/// What may be shown of an environment variable: the host and port of an address, and harmless settings.
pub fn env_value(name: &str, value: &str) -> String {
    untagged(&mask(name, value, &mut Tally::default())).into()
}

pub fn mask(name: &str, value: &str, tally: &mut Tally) -> String {
    if names::is_spared_variable(name) {
        return lines::mask(value, Place::Field, tally).into();
    }
    let is_address = |kept: &String| !named!("not-an-address").is_match(kept) && !tokens::has_opaque(kept);
    let kept = kept(name, untagged(value)).filter(is_address);
    let kept = kept.unwrap_or(MARK.into());
    if kept == untagged(value) {
        return value.into();
    }
    tally.count("env");
    learn(name, value, tally);
    kept + &tally.tag(name, value)
}

/// Most variables are settings, which a log may repeat. So the less a name says, the more a value has to.
fn learn(name: &str, value: &str, tally: &mut Tally) {
    let look = if names::is_secret(name) { named!("password-like") } else { named!("passphrase") };
    if pattern!("(?i-u)pass|pw").is_match(name) || look.is_match(value) {
        tally.learn(value);
    } else if let Some(login) = pattern!("://[^/:@]*:([^@]+)@").captures(value) {
        tally.learn(&login[1]);
    }
}

fn kept(name: &str, value: &str) -> Option<String> {
    let is_plain = !names::is_risky_variable(name);
    let is_address = named!("(?i-u){address-variable}").is_match(name) && !names::is_secret(name);
    if names::is_harmless(value)
        || is_address && is_hosts(value)
        || named!("number").is_match(value) && named!("(?i-u){number-variable}").is_match(name)
        || is_plain && named!("{plain-setting}|{evident-host}").is_match(value)
    {
        return Some(value.into());
    }
    if let Some(scheme) = named!("scheme").find(value) {
        return Some([scheme.as_str(), &kept_of_url(&value[scheme.end()..])].concat());
    }
    if let Some(address) = named!("@tcp[(]{hosts}[)]").find(value) {
        return Some(format!("{MARK}{}/{MARK}", address.as_str()));
    }
    if let Some(sockets) = named!("^{sockets}").find(value).filter(|_| is_plain || is_address) {
        match &value[sockets.end()..] {
            "" => return Some(value.into()),
            rest if pattern!("^(?:/[^@]*$|,[A-Za-z]+=|,<redacted>$)").is_match(rest) => {
                return Some([sockets.as_str(), &rest[..1], MARK].concat());
            }
            _ => {}
        }
    }
    if let Some(host) = named!("(?:^|[; ])({host-setting})(?:[; ]|$)").captures(value) {
        let port = named!("(?:^|[; ])({port-setting})(?:[; ]|$)").captures(value);
        return Some(format!("{};{}{MARK}", &host[1], port.map(|port| format!("{};", &port[1])).unwrap_or_default()));
    }
    let heap = named!("heap-option").find(value).filter(|_| is_plain)?.as_str();
    Some(if heap == value { heap.into() } else { format!("{heap} {MARK}") })
}

fn is_hosts(text: &str) -> bool {
    named!("^{hosts}$").is_match(text)
}

/// Of what follows the scheme.
fn kept_of_url(rest: &str) -> String {
    let (authority, after) = rest.split_at(rest.find(['/', '?', '#', ';']).unwrap_or(rest.len()));
    let (user, hosts) = authority.rsplit_once('@').map_or(("", authority), |(_, hosts)| ("<redacted>@", hosts));
    // With a later @, what looks like a host may be part of a password.
    if after.contains('@') || !is_hosts(hosts) {
        return MARK.into();
    }
    if after.len() > 1 { [user, hosts, &after[..1], MARK].concat() } else { [user, hosts, after].concat() }
}
