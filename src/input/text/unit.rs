//! This reads `systemctl status` for the services that make a node, since a stopped kubelet shows nowhere else in a
//! paste.

use jiff::tz::Offset;

use super::line::{PastedLine, word};
use super::{journal, time};
use crate::model::{Text, Unit};

/// Parts of the names of the units that matter to a cluster.
const OF_A_NODE: [&str; 11] =
    ["kube", "containerd", "crio", "cri-o", "docker", "etcd", "k3s", "rke2", "k0s", "microk8s", "flannel"];

/// The unit that a line such as `● kubelet.service - Kubelet` introduces, without `.service`.
pub fn name<'a>(lines: &'a [PastedLine]) -> Option<&'a str> {
    let text = lines[0].text.trim_start_matches(['●', '○', '×', '↻', '*', '?', 'x', ' ']);
    let name = word(text).0.strip_suffix(".service")?;
    let is_status = lines[1..].iter().find(|line| !line.is_blank()).is_some_and(|next| next.key() == "Loaded");
    is_status.then_some(name)
}

/// Its lines up to the journal's.
pub fn length(lines: &[PastedLine]) -> usize {
    let fields = lines.iter().take(20).position(|line| line.key() == "Active").unwrap_or(0);
    let is_own = |line: &&PastedLine| !line.is_blank() && !line.is_fence() && journal_host(line).is_none();
    (fields + lines[fields..].iter().take_while(is_own).count()).max(1)
}

/// How many of the lines below a status are its journal's.
pub fn journal_length(lines: &[PastedLine]) -> usize {
    let own = lines.iter().take_while(|line| line.is_blank() || journal_host(line).is_some()).count();
    lines[..own].iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1)
}

fn journal_host<'a>(line: &'a PastedLine) -> Option<&'a str> {
    journal::read(&line.text).map(|speaker| speaker.host)
}

/// `host` is where the command ran, as far as its line tells.
pub fn read(lines: &[PastedLine], text: Text, host: &str, offset: Option<Offset>) -> Option<Unit> {
    let name = name(lines).filter(|name| OF_A_NODE.iter().any(|part| name.contains(part)))?;
    let line = lines.iter().find(|line| line.key() == "Active")?;
    if lines.iter().any(|line| line.key() == "Loaded" && line.pair().1.starts_with("not-found")) {
        return None;
    }
    // `activating (auto-restart) (Result: exit-code) since Fri 2025-11-21 20:21:46 UTC; 5s ago`
    let (active, rest) = word(line.pair().1);
    let sub = rest
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(')'))
        .map(|(sub, _)| sub)
        .filter(|sub| !sub.contains(':'));
    let since = rest.split_once("since ").and_then(|(_, since)| time::local(word(since).1.split(';').next()?, offset));
    Some(Unit {
        node: lines.iter().find_map(journal_host).unwrap_or(host).into(),
        name: name.into(),
        active: active.into(),
        sub: sub.unwrap_or(active).into(),
        since,
        state_line: text.cite(line.number, line.raw.trim_start_matches(['>', ' '])),
        text,
    })
}
