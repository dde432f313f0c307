//! The objects of one application, about as large as a Helm chart's are on a real API server.
//! `@APP@` and the like are filled in for each copy.

use serde_json::{Map, Value, json};

const BORN: &str = "2026-09-04T11:00:00Z";

fn labels() -> Value {
    json!({"app.kubernetes.io/instance": "rel-@APP@", "app.kubernetes.io/managed-by": "Helm", "app.kubernetes.io/name": "@APP@",
        "app.kubernetes.io/version": "2.4.1", "helm.sh/chart": "web-1.3.0"})
}

fn selector() -> Value {
    json!({"app.kubernetes.io/instance": "rel-@APP@", "app.kubernetes.io/name": "@APP@"})
}

fn owner(kind: &str, name: &str) -> Value {
    json!([{"apiVersion": "apps/v1", "blockOwnerDeletion": true, "controller": true, "kind": kind, "name": name, "uid": "u@HASH@"}])
}

fn pod_spec() -> Value {
    let probe = |path| json!({"failureThreshold": 3, "httpGet": {"path": path, "port": "http", "scheme": "HTTP"}, "periodSeconds": 10, "successThreshold": 1, "timeoutSeconds": 1});
    let container = |name: &str, port_name: &str, port: u16, variables: usize| {
        let env: Vec<_> =
            (0..variables).map(|number| json!({"name": format!("SETTING_{number}"), "value": "<redacted>"})).collect();
        json!({"env": env, "image": format!("registry.example.com/@APP@/{name}:2.4.1"), "imagePullPolicy": "IfNotPresent", "name": name,
            "ports": [{"containerPort": port, "name": port_name, "protocol": "TCP"}],
            "resources": {"limits": {"memory": "512Mi"}, "requests": {"cpu": "50m", "memory": "128Mi"}},
            "securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}, "readOnlyRootFilesystem": true},
            "terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File",
            "volumeMounts": [{"mountPath": "/etc/settings", "name": "settings", "readOnly": true}, {"mountPath": "/cache", "name": "cache"}]})
    };
    let mut server = container("server", "http", 8080, 10);
    (server["livenessProbe"], server["readinessProbe"]) = (probe("/alive"), probe("/ready"));
    json!({"containers": [server, container("agent", "metrics", 9090, 2)], "dnsPolicy": "ClusterFirst", "restartPolicy": "Always",
        "schedulerName": "default-scheduler", "serviceAccountName": "default", "terminationGracePeriodSeconds": 30,
        "volumes": [{"configMap": {"defaultMode": 420, "name": "@APP@"}, "name": "settings"}, {"emptyDir": {}, "name": "cache"}]})
}

fn conditions(types: &[&str]) -> Value {
    types.iter().map(|name| json!({"lastTransitionTime": BORN, "status": "True", "type": name})).collect()
}

/// What `managedFields` would say of a value.
fn owned(value: &Value) -> Value {
    let element = |item: &Value| {
        ["name", "type"].iter().find_map(|key| Some((format!("k:{}", json!({*key: item.get(key)?})), owned(item))))
    };
    Value::Object(match value {
        Value::Object(fields) => fields.iter().map(|(key, field)| (format!("f:{key}"), owned(field))).collect(),
        Value::Array(items) => items.iter().filter_map(element).collect(),
        _ => Map::new(),
    })
}

fn object(version: &str, kind: &str, name: &str, mut body: Value) -> Value {
    let write = |manager: &str, fields: Value| json!({"apiVersion": version, "fieldsType": "FieldsV1", "fieldsV1": owned(&fields), "manager": manager, "operation": "Update", "time": BORN});
    let mut writes = vec![write("helm", json!({"metadata": {"labels": labels()}, "spec": body["spec"]}))];
    writes.extend(body.get("status").map(|status| write("controller", json!({"status": status}))));
    let metadata = json!({"creationTimestamp": BORN, "labels": labels(), "managedFields": writes, "name": name, "namespace": "@NS@", "resourceVersion": "7", "uid": "u@HASH@"});
    for (key, value) in metadata.as_object().into_iter().flatten() {
        if body["metadata"].get(key).is_none() {
            body["metadata"][key] = value.clone();
        }
    }
    (body["apiVersion"], body["kind"]) = (version.into(), kind.into());
    body.sort_all_objects();
    body
}

pub fn pod(replica: usize) -> Value {
    let mut spec = pod_spec();
    spec["nodeName"] = "@NODE@".into();
    let status = |name: &str| {
        json!({"containerID": "containerd://@HASH@", "image": "registry.example.com/@APP@:2.4.1", "imageID": "registry.example.com/@APP@@sha256:@HASH@",
        "lastState": {}, "name": name, "ready": true, "restartCount": 0, "started": true, "state": {"running": {"startedAt": BORN}}})
    };
    let status = json!({"conditions": conditions(&["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"]),
        "containerStatuses": [status("agent"), status("server")], "phase": "Running", "podIP": format!("10.8.0.{replica}"), "qosClass": "Burstable", "startTime": BORN});
    object(
        "v1",
        "Pod",
        &format!("@APP@-rs-{replica}"),
        json!({"metadata": {"ownerReferences": owner("ReplicaSet", "@APP@-rs")}, "spec": spec, "status": status}),
    )
}

pub fn workload(kind: &str) -> Value {
    let spec = json!({"replicas": 2, "selector": {"matchLabels": selector()}, "template": {"metadata": {"labels": labels()}, "spec": pod_spec()}});
    let mut body = json!({"spec": spec, "status": {"availableReplicas": 2, "readyReplicas": 2, "replicas": 2}});
    if kind == "ReplicaSet" {
        body["metadata"] = json!({"ownerReferences": owner("Deployment", "@APP@")});
    }
    object("apps/v1", kind, if kind == "ReplicaSet" { "@APP@-rs" } else { "@APP@" }, body)
}

pub fn service(is_broken: bool) -> Value {
    let mut selector = selector();
    if is_broken {
        selector["app.kubernetes.io/name"] = "@APP@x".into();
    }
    let spec = json!({"clusterIP": "10.96.0.9", "ports": [{"name": "http", "port": 80, "protocol": "TCP", "targetPort": "http"}], "selector": selector, "type": "ClusterIP"});
    object("v1", "Service", "@APP@", json!({"spec": spec, "status": {"loadBalancer": {}}}))
}

pub fn slice(is_broken: bool) -> Value {
    let endpoint = |replica: usize| {
        json!({"addresses": [format!("10.8.0.{replica}")], "conditions": {"ready": true, "serving": true, "terminating": false},
        "nodeName": "@NODE@", "targetRef": {"kind": "Pod", "name": format!("@APP@-rs-{replica}"), "namespace": "@NS@", "uid": "u@HASH@"}})
    };
    let (endpoints, ports) = if is_broken {
        (Value::Null, Value::Null)
    } else {
        (json!([endpoint(1), endpoint(2)]), json!([{"name": "http", "port": 8080, "protocol": "TCP"}]))
    };
    let body = json!({"addressType": "IPv4", "endpoints": endpoints, "ports": ports, "metadata": {"labels": {"kubernetes.io/service-name": "@APP@"}}});
    object("discovery.k8s.io/v1", "EndpointSlice", "@APP@-slice", body)
}

pub fn node() -> Value {
    let status = json!({"allocatable": {"cpu": "16", "memory": "64Gi", "pods": "110"}, "conditions": conditions(&["Ready"]), "nodeInfo": {"kubeletVersion": "v1.34.3"}});
    object("v1", "Node", "node-@N@", json!({"metadata": {"namespace": ""}, "spec": {}, "status": status}))
}

pub fn event() -> Value {
    json!({"apiVersion": "v1", "count": 1, "firstTimestamp": BORN, "involvedObject": {"kind": "Pod", "name": "@APP@-rs-1", "namespace": "@NS@"}, "kind": "Event",
        "lastTimestamp": BORN, "message": "Readiness probe failed: attempt @N@ timed out", "metadata": {"creationTimestamp": BORN, "name": "event.@N@", "namespace": "@NS@"},
        "reason": "Unhealthy", "source": {"component": "kubelet"}, "type": "Warning"})
}
