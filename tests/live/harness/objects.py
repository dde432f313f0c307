"""Small manifests as plain dictionaries, to be changed freely before `Cluster.apply`."""

from collections.abc import Mapping

from .pod_status import STATE_ANNOTATION, State
from .support import Json


def resource(api_version: str, kind: str, namespace: str | None, name: str, **fields: object) -> Json:
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def pod_template(name: str, state: State, labels: Mapping[str, str] | None, container: Mapping[str, object]) -> Json:
    defaults = {"name": "app", "image": f"example.test/{name}:1", "ports": [{"name": "http", "containerPort": 8080}]}
    return {
        "metadata": {"labels": dict(labels or {"app": name}), "annotations": {STATE_ANNOTATION: state.value}},
        "spec": {"containers": [{**defaults, **container}]},
    }


def pod(
    namespace: str, name: str, state: State = State.READY, labels: Mapping[str, str] | None = None, **container: object
) -> Json:
    """Labelled app=NAME, with container `app` and port `http` on 8080. Keywords set container fields."""
    template = pod_template(name, state, labels, container)
    manifest = resource("v1", "Pod", namespace, name, spec=template["spec"])
    manifest["metadata"] |= template["metadata"]
    return manifest


def deployment(
    namespace: str,
    name: str,
    replicas: int = 1,
    state: State = State.READY,
    labels: Mapping[str, str] | None = None,
    **container: object,
) -> Json:
    """Its pods are as `pod` makes them."""
    template = pod_template(name, state, labels, container)
    spec = {
        "replicas": replicas,
        "selector": {"matchLabels": dict(template["metadata"]["labels"])},
        "template": template,
    }
    return resource("apps/v1", "Deployment", namespace, name, spec=spec)


def with_pod_spec(workload: Json, **fields: object) -> Json:
    workload["spec"]["template"]["spec"] |= fields
    return workload


def service(namespace: str, name: str, target_port: int | str = "http", **spec: object) -> Json:
    """Selects app=NAME on port 80. Keywords set spec fields, such as `selector` or `type`."""
    defaults = {"selector": {"app": name}, "ports": [{"name": "http", "port": 80, "targetPort": target_port}]}
    return resource("v1", "Service", namespace, name, spec={**defaults, **spec})


def custom_resource_definition(group: str, version: str, kind: str, plural: str, scope: str = "Namespaced") -> Json:
    """Accepts any fields."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": scope,
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
    }
    return resource("apiextensions.k8s.io/v1", "CustomResourceDefinition", None, f"{plural}.{group}", spec=spec)
