name: ueq-s
title: Short User Experience Questionnaire (UEQ-S)
citation: Schrepp, Hinderks and Thomaschewski, 2017.
licence: The authors state no licence. Cite them, and ask before commercial use.
note: The pairs are those of one English copy, and agree with a German one. Each of the two dimensions is scored alone.
instructions: Think about the system you have just used. Between each pair of words, choose the point that fits it best.
scale: {-3: "", 3: ""}
differential: true
scoring: {total: false}
items:
  - {id: ueq_1, text: obstructive / supportive, factor: Pragmatic, scale: {-3: obstructive, 3: supportive}}
  - {id: ueq_2, text: complicated / easy, factor: Pragmatic, scale: {-3: complicated, 3: easy}}
  - {id: ueq_3, text: inefficient / efficient, factor: Pragmatic, scale: {-3: inefficient, 3: efficient}}
  - {id: ueq_4, text: confusing / clear, factor: Pragmatic, scale: {-3: confusing, 3: clear}}
  - {id: ueq_5, text: boring / exciting, factor: Hedonic, scale: {-3: boring, 3: exciting}}
  - {id: ueq_6, text: not interesting / interesting, factor: Hedonic, scale: {-3: not interesting, 3: interesting}}
  - {id: ueq_7, text: conventional / inventive, factor: Hedonic, scale: {-3: conventional, 3: inventive}}
  - {id: ueq_8, text: usual / leading edge, factor: Hedonic, scale: {-3: usual, 3: leading edge}}
