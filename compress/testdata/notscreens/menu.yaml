- name: Routes
  children:
    - name: Oban
      link: /oban
    - link: /mull
    - button: Book
    - heading: Islands
- text: Fares
- list:
    - link "Adults"
    - link "Children"
