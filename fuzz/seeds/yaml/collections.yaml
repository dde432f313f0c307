"a": null
b:
- - 12
  - true
- k: 0.5
  f:spec: {}
- []
c:
  k:{"a":1}:
    .: ~
d: -1
