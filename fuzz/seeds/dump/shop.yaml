apiVersion: v1
items:
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2026-09-03T12:00:00Z"
    name: cart
    namespace: shop
  spec:
    ports:
    - port: 80
      targetPort: http
    selector:
      app: carts
    type: LoadBalancer
- apiVersion: v1
  kind: Pod
  metadata:
    creationTimestamp: "2026-09-04T12:00:00Z"
    labels:
      app: cart
    name: cart-1
    namespace: shop
  status:
    phase: Running
    podIP: 10.0.0.7
- apiVersion: metallb.io/v1beta1
  kind: IPAddressPool
  metadata: {name: pool, namespace: metallb-system, uid: u}
  spec: {addresses: [192.0.2.250-192.0.3.4, "2001:db8::/64"]}
kind: List
