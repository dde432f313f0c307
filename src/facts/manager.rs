//! Finds the operator or tool that writes an object. It would undo a fix made with kubectl, so a fix has to name it.

use crate::model::Meta;

pub struct Manager {
    /// Where a lasting change belongs.
    pub source: String,
    /// Whether it undoes a change at once. Helm does so only at the next upgrade.
    pub reconciles: bool,
}

impl Manager {
    pub fn of(meta: &Meta) -> Option<Self> {
        if let Some(owner) = meta.owner() {
            return Some(Self { source: format!("{} {}", owner.kind, owner.name), reconciles: true });
        }
        let (labels, annotations) = (&meta.labels, &meta.annotations);
        let is_argo = annotations.has("argocd.argoproj.io/tracking-id") || labels.has("argocd.argoproj.io/instance");
        let known = [
            (labels.get("addonmanager.kubernetes.io/mode") == Some("Reconcile"), "the cluster's add-on settings", true),
            (is_argo, "its Argo CD application", true),
            (labels.has("kustomize.toolkit.fluxcd.io/name"), "its Flux source", true),
            (labels.get("app.kubernetes.io/managed-by") == Some("Helm"), "its Helm chart or values", false),
        ];
        let (_, source, reconciles) = known.into_iter().find(|(applies, ..)| *applies)?;
        Some(Self { source: source.into(), reconciles })
    }
}
