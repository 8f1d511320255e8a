description: >-
  Follow your system's explanations from release to release. Each person answers four XEQ items, one from each
  dimension, and can leave a comment. The short form is Clarimeter's, not the authors'.
title: How well does the AI system explain itself?
minutes: 1
consent: |
  The team behind this AI system would like to know how well its explanations worked for you. There are four statements to rate, and you can add a comment.

  We store your answers and how long they took. We do not ask for your name, and do not store your network address. The team will use the results to improve the system, and may publish them, or quote your comment, in a form that does not identify you.

  Taking part is your choice. You can stop at any time, and withdraw your answers with your personal link.
debrief: Thank you. Your answers show the team which explanations help, and which need work.
questionnaires:
  - instrument: xeq
    sample: 1
    questions:
      - id: comment
        text: What would have made the explanations more useful to you? Please leave out names.
        kind: text
        optional: true
