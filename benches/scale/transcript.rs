//! A terminal session in which someone lists the pods, then describes each and prints its log.

use std::fmt::Write;

use crate::generate::app_name;
use crate::pastes::described;

const LOG_LINES: usize = 40;

pub fn of(pods: usize) -> Result<String, std::fmt::Error> {
    let apps: Vec<_> = (0..pods).map(app_name).collect();
    let mut text = String::from("$ date -u\nFri Sep  4 12:00:00 UTC 2026\n$ kubectl -n shop get pods\n");
    writeln!(text, "{:31}READY   STATUS    RESTARTS   AGE", "NAME")?;
    apps.iter().try_for_each(|app| writeln!(text, "{app}-5d9c7b6f4-x2k8q   1/1     Running   0          60m"))?;
    for app in &apps {
        write!(text, "$ kubectl -n shop describe pod {app}-5d9c7b6f4-x2k8q\n{}", described(app))?;
        writeln!(text, "$ kubectl -n shop logs {app}-5d9c7b6f4-x2k8q")?;
        for line in 0..LOG_LINES {
            writeln!(
                text,
                "2026-09-04T11:59:{line:02}Z level=info msg=\"served a request\" path=/items/{line} status=200"
            )?;
        }
    }
    Ok(text)
}

/// A ticket of the usual size.
pub const TICKET: &str = r#"$ kubectl -n kube-system get pods
NAME                       READY   STATUS             RESTARTS      AGE
coredns-7db6d8ff4d-x2k9p   0/1     CrashLoopBackOff   7 (40s ago)   12m
$ kubectl -n kube-system logs coredns-7db6d8ff4d-x2k9p
.:53
CoreDNS-1.11.1
[FATAL] plugin/loop: Loop (127.0.0.1:55953 -> :53) detected for zone ".", see https://coredns.io/plugins/loop#troubleshooting
"#;
