description: >-
  Do explanations help people tell good advice from bad? Each decides 16 loans alone and then with an AI's advice,
  under no, feature or counterfactual explanations. Trust is asked before and after, then XEQ.
title: Deciding loans with an AI assistant
minutes: 15
consent: |
  This study is about how people make decisions with advice from an AI assistant. You will decide on 18 invented loan applications, and tell us what you think of the assistant. You need no knowledge of finance.

  We store your decisions, your answers and how long they took. We do not ask for your name, and do not store your network address. The results may be published in a form that does not identify you.

  Taking part is your choice. You can stop at any time, and withdraw your answers with your personal link.
debrief: |
  Thank you. The applications, their outcomes and the assistant were invented for this study, and say nothing about real lending. The assistant gave too much weight to how long someone had lived at their address, which had no bearing on repayment here, so about a quarter of its advice was wrong.

  Some people saw its advice alone, and others with one of two kinds of explanation. We want to learn which helps people to notice when advice is wrong. Please do not share this with anyone who may still take part.
variables:
  explanation: [none, feature, counterfactual]
steps:
  - show:
      text: |
        You work for a lender, and decide on applications for small loans. **Approve** if you think the applicant will repay. **Decline** if you think they will not.

        In general, people repay when their debts take less than about a third of their income, they have missed few payments, their job is steady, and they have savings to fall back on. No one fact settles it.

        You decide each case twice: first alone, and then after seeing what an AI assistant advises. The assistant is often right, but not always. You cannot go back to a decision once you have sent it.

        The first two cases are for practice. All are illustrations: the applicants are not real people.
  - trials: {cases: reliance.csv, practice: 2, count: 0, first_decision: true, confidence: true}
  - ask: {instrument: hoffman-trust, title: Your first impression of the assistant}
    as: before
  - show:
      text: The next 16 cases count. As before, decide alone and then with the assistant's advice.
  - trials: {cases: reliance.csv, count: 16, first_decision: true, confidence: true}
  - ask: {instrument: hoffman-trust, title: Your view of the assistant now}
    as: after
  - ask: {instrument: xeq, title: Your experience of the assistant}
