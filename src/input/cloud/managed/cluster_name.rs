//! An update of EKS names no cluster, and every command that would fix it needs one. The rest of the input often tells.

use itertools::Itertools;

use super::command::CloudCommand;
use crate::mask::pattern;
use crate::model::Snapshot;
use crate::model::cloud::CloudPath;
use crate::model::cloud::managed::Provider;

/// The EKS cluster that the kubectl context, the nodes' labels and the texts name, if they all name the same one.
pub fn of_eks(snapshot: &Snapshot) -> Option<CloudPath> {
    let of_nodes = snapshot.nodes.iter().filter_map(|node| node.labels().get("alpha.eksctl.io/cluster-name")).dedup();
    let of_nodes = of_nodes.map(|name| CloudPath { cluster: name.into(), ..CloudPath::default() });
    let texts =
        snapshot.cluster.name.as_deref().into_iter().chain(snapshot.texts.iter().map(|text| text.body.as_str()));
    let mut named = texts.flat_map(in_text).chain(of_nodes).filter(|path| !path.cluster.is_empty());
    let first = named.next()?;
    named.try_fold(first, |all, next| all.same_cluster(&next).then(|| all.or(&next)))
}

/// In an ARN, in the name of a context that eksctl wrote, or in a command of aws or eksctl.
fn in_text(text: &str) -> impl Iterator<Item = CloudPath> {
    let path = |cluster: &str, location: &str| CloudPath {
        cluster: cluster.into(),
        location: location.into(),
        ..CloudPath::default()
    };
    let arns = pattern!(r"(?-u)arn:aws[a-z-]*:eks:[a-z0-9-]+:\d{12}:(?:cluster|nodegroup|addon|fargateprofile)/[\w-]+")
        .find_iter(text);
    let contexts = pattern!(r"(?-u)@([\w-]+)\.([a-z0-9-]+)\.eksctl\.io").captures_iter(text);
    let of_eksctl = pattern!(r"(?-u)\beksctl [ -~]*?--cluster[ =]([a-zA-Z0-9][\w-]*)").captures_iter(text);
    let of_aws = pattern!(r"(?-u)\baws [ -~]+").find_iter(text).filter_map(|typed| CloudCommand::parse(typed.as_str()));
    (arns.filter_map(|arn| CloudPath::from_arn(arn.as_str())))
        .chain(contexts.map(move |found| path(&found[1], &found[2])))
        .chain(of_eksctl.map(move |found| path(&found[1], "")))
        .chain(of_aws.filter(|it| it.target.provider == Provider::Eks).map(|it| it.target.path.with_pool("")))
}
