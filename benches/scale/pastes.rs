//! Large pastes of each shape. The unit test of their memory reads this file too, so it uses nothing else here.

/// Every shape starts with this, which makes it a paste.
const START: &str = "$ date -u\nFri Sep  4 12:00:00 UTC 2026\n$ kubectl -n other get pods\n\
                     NAME   READY   STATUS             RESTARTS   AGE\nweb    0/1     CrashLoopBackOff   7          1h\n";
const LOGS: &str = "$ kubectl -n other logs web\n";

pub struct PasteShape {
    pub name: &'static str,
    heading: &'static str,
    /// The text that is repeated, by its number.
    piece: fn(usize) -> String,
}

pub const SHAPES: [PasteShape; 11] = [
    PasteShape {
        name: "Described pods",
        heading: "$ kubectl describe pods -A\n",
        piece: |at| described(&format!("app{at}")),
    },
    PasteShape { name: "A wide table of pods", heading: PODS, piece: pod_row },
    PasteShape { name: "A table of events", heading: EVENTS, piece: event_row },
    PasteShape {
        name: "YAML",
        heading: "$ kubectl get deployments -A -o yaml\napiVersion: v1\nitems:\n",
        piece: deployment,
    },
    PasteShape {
        name: "A log",
        heading: LOGS,
        piece: |at| format!("2026-09-04T11:59:00Z level=info path=/items/{at}\n"),
    },
    PasteShape { name: "A log of very short lines", heading: LOGS, piece: |at| format!("{}\n", at % 10) },
    PasteShape { name: "A journal", heading: "$ journalctl -u kubelet\n", piece: journal_line },
    PasteShape {
        name: "Prose",
        heading: "\n",
        piece: |at| format!("We looked again on day {at}, and it is the same.\n"),
    },
    PasteShape { name: "Very short lines", heading: "\n", piece: |_| "a\n\n".into() },
    PasteShape { name: "Blank lines", heading: "", piece: |_| "\n".into() },
    PasteShape { name: "One line", heading: "\n", piece: |at| format!("word{at} ") },
];

impl PasteShape {
    /// A paste of at least so many bytes.
    pub fn text(&self, size: usize) -> String {
        let (mut text, mut count) = ([START, self.heading].concat(), 0);
        while text.len() < size {
            text.push_str(&(self.piece)(count));
            count += 1;
        }
        text
    }
}

const PODS: &str = "$ kubectl -n shop get pods -o wide\n\
    NAME                        READY   STATUS    RESTARTS   AGE   IP               NODE                            NOMINATED NODE   READINESS GATES\n";

fn pod_row(at: usize) -> String {
    let address = format!("10.{}.{}.{}", (at >> 16) & 255, (at >> 8) & 255, at & 255);
    let node = format!("gke-prod-pool-1-5f6a7b8c-{:04}", at % 3000);
    format!(
        "app{at:07}-5d9c7b6f4-x2k8q  1/1     Running   0          60m   {address:17}{node:32}<none>           <none>\n"
    )
}

const EVENTS: &str =
    "$ kubectl -n shop get events\nLAST SEEN   TYPE     REASON   OBJECT                           MESSAGE\n";

fn event_row(at: usize) -> String {
    let message = "Container image \"registry.example.com/app:1\" already present on machine";
    format!("5m          Normal   Pulled   pod/app{at:07}-5d9c7b6f4-x2k8q   {message}\n")
}

fn journal_line(at: usize) -> String {
    format!(
        "Sep 04 11:59:00 node-1 kubelet[812]: I0904 11:59:00.000000 812 reconciler.go:9] \"Volume attached\" id={at}\n"
    )
}

fn deployment(at: usize) -> String {
    format!(
        "\
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: \"2026-09-01T00:00:00Z\"
    generation: 1
    name: app{at}
    namespace: shop
    resourceVersion: \"{at}\"
    uid: 0b1f6c1e-7a52-4c0e-9d53-{at:012}
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: app{at}
    template:
      metadata:
        labels:
          app: app{at}
      spec:
        containers:
        - image: registry.example.com/app:1
          imagePullPolicy: IfNotPresent
          name: app
        dnsPolicy: ClusterFirst
        restartPolicy: Always
  status:
    availableReplicas: 1
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
    updatedReplicas: 1
"
    )
}

pub fn described(app: &str) -> String {
    let variables: String = (0..12).map(|number| format!("      SETTING_{number}:  {number}\n")).collect();
    format!(
        "\
Name:             {app}-5d9c7b6f4-x2k8q
Namespace:        shop
Node:             node-1/172.16.0.1
Start Time:       Fri, 04 Sep 2026 11:00:00 +0000
Labels:           app={app}
                  pod-template-hash=5d9c7b6f4
Annotations:      <none>
Status:           Running
IP:               10.8.0.1
Controlled By:    ReplicaSet/{app}-5d9c7b6f4
Containers:
  app:
    Image:          registry.example.com/{app}:1
    Port:           8080/TCP
    State:          Running
      Started:      Fri, 04 Sep 2026 11:00:05 +0000
    Ready:          True
    Restart Count:  0
    Requests:
      cpu:      100m
    Readiness:  http-get http://:8080/ready delay=0s timeout=1s period=10s #success=1 #failure=3
    Environment:
{variables}    Mounts:     <none>
Conditions:
  Type           Status
  Ready          True
  PodScheduled   True
Volumes:         <none>
Node-Selectors:  <none>
Tolerations:     node.kubernetes.io/not-ready:NoExecute op=Exists for 300s
Events:
  Type    Reason   Age   From     Message
  ----    ------   ----  ----     -------
  Normal  Started  60m   kubelet  Started container app
"
    )
}
