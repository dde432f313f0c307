//! An `aws` or `az` command line tells which resource its output is about, and what was asked of it. The output often
//! does not.

use itertools::Itertools;

use crate::mask::pattern;
use crate::model::cloud::managed::{Action, ManagedOperation, Provider, ResourceKind, Target};
use crate::model::cloud::{CloudError, CloudOperation, CloudPath, Status};

#[derive(Clone)]
pub struct CloudCommand {
    pub target: Target,
    /// None for a command that only reads.
    pub action: Option<Action>,
    pub version: String,
}

impl CloudCommand {
    /// Finds one after a prompt, or in a sentence.
    pub fn parse(line: &str) -> Option<Self> {
        let found = pattern!(r"(?-u:\b)(?:aws(?: +--[a-z-]+[ =][!-~]+)* +eks|az +aks) +[a-z][^`|;]*").find(line)?;
        let words = found.as_str().split([' ', '\t', '=', '"', '\'', '\\']).filter(|it| !it.is_empty()).collect_vec();
        let verbs = &words[words.iter().position(|word| matches!(*word, "eks" | "aks"))? + 1..];
        let flag = |names: &[&str]| {
            let mut values = words.iter().tuple_windows().filter(|(flag, _)| names.contains(flag));
            // A variable or a placeholder is no name.
            let value = values.next().map(|(_, value)| *value).filter(|it| it.starts_with(char::is_alphanumeric));
            value.unwrap_or_default().trim_end_matches(['.', ',', ':', ')']).to_string()
        };
        let version = flag(&["--kubernetes-version", "-k", "--addon-version"]);
        if words[0] == "aws" {
            let named = [
                ("--nodegroup-name", ResourceKind::Pool),
                ("--addon-name", ResourceKind::AddOn),
                ("--fargate-profile-name", ResourceKind::FargateProfile),
            ];
            let named = named.into_iter().find(|(name, _)| words.contains(name));
            let (kind, action) = eks_call(verbs.first()?);
            let pool = named.map(|(name, _)| flag(&[name])).unwrap_or_default();
            let (location, cluster) = (flag(&["--region"]), flag(&["--cluster-name", "--name"]));
            let path = CloudPath { location, cluster, pool, ..CloudPath::default() };
            let target = Target { provider: Provider::Eks, kind: named.map_or(kind, |(_, kind)| kind), path };
            return Some(Self { target, action, version });
        }
        let (location, name) = (flag(&["-g", "--resource-group"]), flag(&["-n", "--name"]));
        let (verb, cluster, pool) = match verbs {
            ["nodepool", verb, ..] => (*verb, flag(&["--cluster-name"]), flag(&["-n", "--name", "--nodepool-name"])),
            _ => (*verbs.first()?, name, flag(&["--nodepool-name"])),
        };
        let kind = if verbs[0] == "nodepool" || !pool.is_empty() { ResourceKind::Pool } else { ResourceKind::Cluster };
        let action = match verb {
            "create" | "add" => Some(Action::Create),
            "upgrade" if words.contains(&"--node-image-only") => Some(Action::ImageUpgrade),
            "upgrade" => Some(Action::Upgrade),
            "update" | "update-credentials" | "rotate-certs" | "enable-addons" | "disable-addons" => {
                Some(Action::Update)
            }
            "scale" => Some(Action::Scale),
            "start" => Some(Action::Start),
            "stop" => Some(Action::Stop),
            "delete" => Some(Action::Delete),
            _ => None,
        };
        let path = CloudPath { location, cluster, pool, ..CloudPath::default() };
        Some(Self { target: Target { provider: Provider::Aks, kind, path }, action, version })
    }

    /// The operation that it was, given the errors that it printed.
    pub fn failed(self, is_refused: bool, errors: Vec<CloudError>) -> ManagedOperation {
        let run = CloudOperation { status: Status::Failed, errors, ..CloudOperation::default() };
        let operation = ManagedOperation::new(self.target, self.action.unwrap_or(Action::Update), run);
        ManagedOperation { version: self.version, is_refused, ..operation }
    }
}

/// The target of the command above a record, if that is of this cloud.
pub fn asked_of(command: Option<&CloudCommand>, provider: Provider) -> Option<&Target> {
    command.map(|command| &command.target).filter(|target| target.provider == provider)
}

/// What a call to EKS is about and does, by either spelling: `UpdateNodegroupVersion`, `update-nodegroup-version`.
pub fn eks_call(name: &str) -> (ResourceKind, Option<Action>) {
    let name = name.replace('-', "").to_lowercase();
    let kinds = [
        ("nodegroup", ResourceKind::Pool),
        ("addon", ResourceKind::AddOn),
        ("fargateprofile", ResourceKind::FargateProfile),
        ("cluster", ResourceKind::Cluster),
    ];
    let Some((noun, kind)) = kinds.into_iter().find(|(noun, _)| name.contains(noun)) else {
        return (ResourceKind::Cluster, None);
    };
    let action = match name.split_once(noun) {
        Some(("create", "")) => Some(Action::Create),
        Some(("delete", "")) => Some(Action::Delete),
        Some(("update", "version")) => Some(Action::Upgrade),
        Some(("update", _)) => Some(Action::Update),
        _ => None,
    };
    (kind, action)
}
