a: one two
  three
b: 'it''s: here
  too'
c: "a\tb \e \U0001F642\
  \ c"
d: |+
  a

    b
e: |2-
    a
