# French. Model-translated from en.yaml, and not checked by a native speaker.
continue: Continuer
finish: Terminer
step: Étape {number} sur {total}
language: Langue
duration: Cela prend environ {minutes} minutes.
duration_one: Cela prend environ une minute.
time_limit: Veuillez terminer dans les {minutes} minutes qui suivent le début.
time_limit_one: Veuillez terminer dans la minute qui suit le début.
agree: J’accepte de participer
decline: Je n’accepte pas
your_id: Votre identifiant {platform}
id_needed: Saisissez votre identifiant {platform} pour recevoir votre paiement.
id_invalid: 'Ce n’est pas un identifiant {platform}. Le vôtre compte 24 lettres et chiffres : copiez-le depuis votre profil {platform}.'
consent_changed: Cette page a changé depuis que vous l’avez ouverte. Veuillez la relire.
group_title: À votre sujet
group_question: Quelle description vous correspond le mieux ?
group_none: Aucune de celles-ci
screening_title: Quelques questions pour commencer
terminology_title: Termes employés dans cette étude
stimulus_title: Veuillez regarder ceci attentivement
open_link: Ouvrir le système dans un nouvel onglet
come_back: Quand vous aurez terminé, revenez sur cette page.
frame_title: Le système
captions: Sous-titres
minimum_time: Veuillez passer au moins {seconds} secondes sur cette page.
minimum_time_one: Veuillez passer au moins une seconde sur cette page.
too_soon: Veuillez rester un peu plus longtemps sur cette page. Vous pourrez continuer dans {seconds} secondes.
too_soon_one: Veuillez rester un peu plus longtemps sur cette page. Vous pourrez continuer dans une seconde.
task_unfinished: Veuillez utiliser encore un peu le système avant de continuer.
quiz_title: À propos de ce que vous avez vu
quiz_tries: Vous avez deux essais pour répondre à ces questions.
quiz_reread: Ce qui vous a été présenté
quiz_again: Certaines de vos réponses étaient incorrectes. Veuillez regarder à nouveau, puis répondre encore une fois. C’est votre dernier essai.
questionnaire_title: Votre avis
optional: facultatif
no_response: Pas de réponse
answer_or_none: Donnez une réponse ou choisissez « Pas de réponse », mais pas les deux.
whole_number: Indiquez un nombre entier de {minimum} à {maximum}.
tick_all: Cochez toutes les réponses qui s’appliquent.
strongly_disagree: Pas du tout d’accord
strongly_agree: Tout à fait d’accord
review_intro: Évaluez la pertinence et la clarté de chaque énoncé. S’il est pertinent mais peu clair, veuillez le reformuler.
relevance: Dans quelle mesure cet énoncé est-il pertinent ?
relevance_scale: Pas du tout pertinent | Peu pertinent | Neutre | Assez pertinent | Extrêmement pertinent
clarity: Dans quelle mesure cet énoncé est-il clair ?
clarity_scale: Pas du tout clair | Peu clair | Neutre | Assez clair | Extrêmement clair
suggestion: Proposez une meilleure formulation
problem_title: Certaines réponses sont à revoir
problem_kept: Vos autres réponses sont conservées.
missing: Veuillez répondre à cette question.
impossible: Veuillez choisir parmi les réponses proposées.
not_a_number: Veuillez saisir un nombre, comme 12 ou 2,5, sans séparateur de milliers.
too_low: Veuillez saisir {minimum} ou plus.
too_high: Veuillez saisir {maximum} ou moins.
too_long: Veuillez réduire ce texte à {limit} caractères.
complete_title: Merci
complete_text: Vos réponses ont été enregistrées.
screened_out_title: Merci de votre intérêt
screened_out_text: Cette étude s’adresse à un autre public et s’arrête donc ici.
failed_quiz_title: L’étude s’arrête ici
failed_quiz_text: Certaines de vos réponses ne correspondaient pas à ce qui a été présenté, et nous ne pouvons donc pas continuer. Merci pour votre temps.
timed_out_title: Le temps est écoulé
timed_out_text: Le temps accordé pour cette étude est écoulé. Les réponses que vous avez données ont été enregistrées.
study_full_title: Cette étude est complète
study_full_text: Il ne reste aucune place pour le moment. Merci de votre intérêt.
no_consent_title: Vous n’avez pas participé
no_consent_text: Aucune information vous concernant n’a été enregistrée. Vous pouvez fermer cette page.
closed_title: Cette étude n’est pas ouverte
closed_text: Elle n’accepte pas de nouveaux participants.
known_title: Vous avez déjà participé
known_text: Nous avons vos réponses. Vous n’avez plus rien à faire ici.
nothing_due_title: Ce n’est pas votre première visite
nothing_due_text: Aucune autre partie de cette étude ne vous est ouverte pour le moment.
wave_closed_title: Cette partie de l’étude est close
wave_closed_text: Il n’est plus possible d’y répondre. Merci pour la partie précédente.
wave_closed_on: Elle a pris fin le {date}.
withdrawn_title: Vous ne faites plus partie de cette étude
withdrawn_text: Vos réponses et vos coordonnées ont été effacées.
unknown_title: Ce lien ne fonctionne pas
unknown_text: Vérifiez que vous avez copié l’adresse en entier.
busy_title: Trop de personnes commencent en même temps
busy_text: Veuillez réessayer dans quelques minutes.
retry_title: Nous n’avons pas encore pu enregistrer
retry_text: Le service est momentanément indisponible. Rien de ce que vous avez saisi n’est perdu. Gardez cette page ouverte et réessayez dans un instant.
retry: Réessayer
your_code: Votre code
earlier_code: 'Votre code pour la partie précédente :'
return: Retourner sur {platform}
return_elsewhere: Retourner sur le site d’origine
returning: La redirection aura lieu dans quelques secondes.
return_by_hand: Veuillez retourner sur {platform} et y annuler votre participation (« Return »).
return_the_new_one: Si vous venez de recommencer cette étude sur {platform}, veuillez y annuler cette nouvelle participation (« Return »). Conservez celle sous laquelle vous avez répondu.
start_there: Pour recevoir votre paiement, il vous faut une participation à cette partie sur {platform}. Si vous n’en avez pas encore, commencez-la maintenant sur ce site-là. Vous n’aurez pas à répondre de nouveau.
next_participant: Personne suivante
kiosk_over_title: Cette session est terminée
kiosk_over_text: Cet ordinateur est partagé, et ses pages sont donc fermées dès que la personne suivante commence. Pour revenir, utilisez votre lien personnel. Si vous venez de commencer, autorisez les cookies ou adressez-vous à l’équipe de recherche.
personal_link_summary: Votre lien personnel, et comment vous retirer
personal_link: Conservez ce lien personnel. Il vous ramène ici et vous permet de vous retirer à tout moment.
withdraw: Me retirer de cette étude
withdraw_elsewhere: Pour vous retirer de cette étude, utilisez le lien personnel affiché dans le navigateur où vous avez commencé. Vous pouvez aussi demander à l’équipe de recherche d’effacer vos réponses, en indiquant l’identifiant avec lequel vous avez participé.
withdraw_text: Cette action efface définitivement toutes vos réponses et vos coordonnées. Seul est conservé ce qui est nécessaire pour vous payer et empêcher une seconde participation.
withdraw_confirm: Effacer mes réponses
close: Fermer
rate_again: Vous pourrez de nouveau donner votre avis à partir du {date}.
cancel: Retour
retest_title: Merci de revenir
retest_text: La partie suivante de cette étude est prête. Vous reverrez le même contenu et répondrez à quelques questions.
retest_start: Commencer
retest_later: La partie suivante de cette étude ouvre le {date}.
contact_text: Si vous souhaitez une invitation par e-mail, laissez votre adresse. Elle est conservée à part de vos réponses.
email: Adresse e-mail
time_zone: Votre fuseau horaire
contact_save: M’inviter
contact_invalid: Veuillez saisir une adresse e-mail, comme nom@example.org, et choisir un fuseau horaire.
contact_saved: Nous vous inviterons par e-mail.
contact_change: Corriger mon adresse ou mon fuseau horaire
opt_out: Ne plus recevoir d’e-mails sur cette étude
opt_out_text: Votre adresse sera effacée. Vos réponses seront conservées.
opted_out: Nous ne vous enverrons plus d’e-mails sur cette étude.
invitation_subject: 'La suite de votre étude : {title}'
reminder_subject: 'Rappel : {title}'
invitation_text: Merci d’avoir participé à « {title} ». La partie suivante est ouverte jusqu’au {date}. Ce lien vous est réservé.
search_go: Rechercher
search_question: Votre question
search_answer: Votre réponse
search_words: Mots à rechercher
search_begin: Saisissez quelques mots, puis choisissez Rechercher.
search_nothing: Aucun autre résultat. Essayez d’autres mots.
search_range: Résultats {first} à {last} sur {matches}
search_earlier: Résultats précédents
search_more: Plus de résultats
search_back: Retour aux résultats
search_bars: Plus la barre est longue, meilleure est la correspondance. Chaque couleur indique la part qui vient de l’un de vos mots.
search_match: Correspondance, par rapport au meilleur résultat
search_shares: Part de chaque mot
search_relevance: Pertinence
search_confidence: Confiance
search_relevance_means: La pertinence indique dans quelle mesure un résultat correspond à vos mots, par rapport au meilleur résultat.
search_confidence_means: 'La confiance indique à quel point cette correspondance resterait stable si des mots étaient retirés au hasard de votre recherche : elle est plus élevée quand la correspondance repose sur plusieurs mots.'
search_not_enough: Veuillez chercher et lire encore un peu avant de continuer.
search_open_more: Avant de continuer, veuillez ouvrir un résultat que vous n’avez pas encore lu.
search_too_many: Vous avez fait beaucoup de recherches. Veuillez attendre une minute, ou donner votre réponse ci-dessous.
search_over: Cette recherche est terminée. Rechargez la page pour continuer.
search_missing: Les documents de cette recherche sont introuvables. Veuillez prévenir l’équipe de recherche.
trial_title: Cas {number} sur {total}
trial_practice_title: Cas d’entraînement {number} sur {total}
trial_practice: Ce cas sert d’entraînement et ne compte pas.
trial_question: Quelle est votre décision ?
trial_final_question: Quelle est votre décision finale ?
trial_confidence: Quelle confiance avez-vous en cette décision ?
trial_unsure: Aucune confiance
trial_sure: Confiance totale
trial_advice: 'L’IA conseille :'
trial_explanation: L’explication de l’IA
trial_image: Une image de ce cas
trial_explanation_image: L’explication de l’IA, en image
trial_again: Vous avez pris votre première décision. Lisez maintenant la suite, puis prenez votre décision finale.
trial_first: 'Votre première décision :'
trial_yours: 'Votre décision :'
trial_correct: 'La bonne réponse :'
trial_right: Votre décision était correcte
trial_wrong: Votre décision n’était pas correcte
trial_time_limit: 'Secondes restantes pour envoyer votre décision : {seconds}'
trial_late: Le temps pour cette décision est écoulé. Continuez quand vous le souhaitez.
trial_missing: L’étude n’a aucun cas à présenter ici.
