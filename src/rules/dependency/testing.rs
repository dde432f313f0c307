//! Builds a client and a server, for the tests of calls and of what logs say.

use crate::model::Finding;
use crate::rules::pod::fixtures::crashing;
use crate::rules::service::testing::cluster;
use crate::testing::Dump;

/// A healthy `shop/web` on port 80 and `shop/store` on port 5432, at 10.96.0.1 and 10.96.0.2.
pub fn shop() -> Dump {
    cluster().server("web", 80, 1).server("store", 5432, 2)
}

fn pod_of(app: &str) -> String {
    if app.contains('/') { format!("{app}-0") } else { format!("shop/{app}-0") }
}

impl Dump {
    pub fn server(self, app: &str, port: u32, number: u32) -> Self {
        let (name, labels) = (format!("shop/{app}"), format!("app: {app}"));
        let running = "{name: app, ready: true, state: {running: {startedAt: '2026-09-03T12:00:00Z'}}}";
        let pod = format!(
            "{{spec: {{nodeName: a, containers: [{{name: app, ports: [{{containerPort: {port}}}]}}]}}, \
             status: {{podIP: 10.0.0.{number}, containerStatuses: [{running}]}}}}"
        );
        let service =
            format!("spec: {{clusterIP: 10.96.0.{number}, selector: {{{labels}}}, ports: [{{port: {port}}}]}}");
        self.app(&name, &labels).with("Pod", &pod_of(app), &pod).with("Service", &name, &service)
    }

    pub fn calling(self, app: &str, address: &str) -> Self {
        let container =
            format!("{{name: app, ports: [{{containerPort: 80}}], env: [{{name: STORE_ADDR, value: '{address}'}}]}}");
        self.with("Pod", &pod_of(app), &format!("spec: {{containers: [{container}]}}"))
    }

    /// Its pod is in CrashLoopBackOff, after this log.
    pub fn crashed(self, app: &str, log: &str) -> Self {
        let status = format!(
            "status: {{conditions: [{{type: Ready, status: 'False'}}], containerStatuses: [{{name: app, {}}}]}}",
            crashing("Error", 1)
        );
        self.with("Pod", &pod_of(app), &status).file(&format!("logs/{}/app.log", pod_of(app)), log)
    }

    /// Its pod logs this line again and again.
    pub fn logging(self, app: &str, line: &str) -> Self {
        self.file(&format!("logs/{}/app.log", pod_of(app)), &format!("{line}\n").repeat(3))
    }

    pub fn roots(&self) -> Vec<Finding> {
        self.analyze().findings.into_iter().filter(|finding| finding.caused_by.is_empty()).collect()
    }

    #[track_caller]
    pub fn only_root(&self) -> Finding {
        let mut roots = self.roots();
        assert_eq!(roots.len(), 1, "wanted one root in {roots:#?}");
        roots.remove(0)
    }
}
