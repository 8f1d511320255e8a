description: >-
  For a product team: follow your users' trust in an AI tool from release to release. Each person answers four of the
  eight items of Hoffman's trust scale, and can leave a comment. The short form is Clarimeter's, not the authors'.
title: How far do you trust this tool?
minutes: 1
consent: |
  The team behind this tool would like to know how well it works for you. There are four statements to rate, and you can add a comment.

  We store your answers and how long they took. We do not ask for your name, and do not store your network address. The team will use the results to improve the tool, and may publish them, or quote your comment, in a form that does not identify you.

  Taking part is your choice. You can stop at any time, and withdraw your answers with your personal link.
debrief: Thank you. Your answers show the team what works, and what to fix.
questionnaires:
  - instrument: hoffman-trust
    sample: 4
    questions:
      - id: comment
        text: What would make you trust the tool more? Please leave out names.
        kind: text
        optional: true
