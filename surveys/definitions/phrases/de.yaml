# Translated by a language model.
continue: Weiter
finish: Abschließen
step: Schritt {number} von {total}
language: Sprache
duration: Die Teilnahme dauert etwa {minutes} Minuten.
duration_one: Die Teilnahme dauert etwa eine Minute.
time_limit: Bitte schließen Sie innerhalb von {minutes} Minuten nach dem Start ab.
time_limit_one: Bitte schließen Sie innerhalb einer Minute nach dem Start ab.
agree: Ich willige in die Teilnahme ein
decline: Ich willige nicht ein
your_id: Ihre {platform}-ID
id_needed: Geben Sie Ihre {platform}-ID ein, damit Sie vergütet werden können.
id_invalid: Das ist keine {platform}-ID. Ihre hat 24 Buchstaben und Ziffern. Kopieren Sie sie aus Ihrem {platform}-Profil.
consent_changed: Diese Seite hat sich geändert, seit Sie sie geöffnet haben. Bitte lesen Sie sie noch einmal.
group_title: Über Sie
group_question: Was trifft am besten auf Sie zu?
group_none: Nichts davon
screening_title: Zunächst einige Fragen
terminology_title: Begriffe in dieser Studie
stimulus_title: Bitte sehen Sie sich dies genau an
open_link: Das System in einem neuen Tab öffnen
come_back: Kehren Sie danach zu dieser Seite zurück.
frame_title: Das System
captions: Untertitel
minimum_time: Bitte bleiben Sie mindestens {seconds} Sekunden auf dieser Seite.
minimum_time_one: Bitte bleiben Sie mindestens eine Sekunde auf dieser Seite.
too_soon: Bitte bleiben Sie noch etwas auf dieser Seite. In {seconds} Sekunden können Sie fortfahren.
too_soon_one: Bitte bleiben Sie noch etwas auf dieser Seite. In einer Sekunde können Sie fortfahren.
task_unfinished: Bitte nutzen Sie das System noch etwas, bevor Sie fortfahren.
quiz_title: Zu dem, was Sie gesehen haben
quiz_tries: Sie haben für diese Fragen zwei Versuche.
quiz_reread: Was Ihnen gezeigt wurde
quiz_again: Einige Ihrer Antworten waren nicht richtig. Bitte sehen Sie noch einmal nach und antworten Sie erneut. Dies ist Ihr letzter Versuch.
questionnaire_title: Ihre Einschätzung
optional: freiwillig
no_response: Keine Angabe
answer_or_none: Bitte antworten Sie oder wählen Sie „Keine Angabe“, aber nicht beides.
whole_number: Bitte geben Sie eine ganze Zahl von {minimum} bis {maximum} an.
tick_all: Wählen Sie alles Zutreffende aus.
strongly_disagree: Stimme überhaupt nicht zu
strongly_agree: Stimme voll zu
review_intro: Bewerten Sie Relevanz und Klarheit jeder Aussage. Ist sie relevant, aber unklar, formulieren Sie sie bitte um.
relevance: Wie relevant ist diese Aussage?
relevance_scale: Gar nicht relevant | Wenig relevant | Neutral | Eher relevant | Äußerst relevant
clarity: Wie klar ist diese Aussage?
clarity_scale: Gar nicht klar | Wenig klar | Neutral | Eher klar | Äußerst klar
suggestion: Schlagen Sie eine bessere Formulierung vor
problem_title: Bitte prüfen Sie einige Antworten
problem_kept: Ihre übrigen Antworten sind noch da.
missing: Bitte beantworten Sie diese Frage.
impossible: Bitte wählen Sie aus den angezeigten Antworten.
not_a_number: Bitte geben Sie eine Zahl wie 12 oder 2,5 ohne Tausendertrennzeichen ein.
too_low: Bitte geben Sie mindestens {minimum} ein.
too_high: Bitte geben Sie höchstens {maximum} ein.
too_long: Bitte kürzen Sie den Text auf {limit} Zeichen.
complete_title: Vielen Dank
complete_text: Ihre Antworten wurden gespeichert.
screened_out_title: Vielen Dank für Ihr Interesse
screened_out_text: Diese Studie richtet sich an eine andere Personengruppe und endet daher hier.
failed_quiz_title: Die Studie endet hier
failed_quiz_text: Einige Ihrer Antworten passen nicht zum Gezeigten, daher geht es nicht weiter. Vielen Dank für Ihre Zeit.
timed_out_title: Die Zeit ist abgelaufen
timed_out_text: Die Zeit für diese Studie ist abgelaufen. Ihre bisherigen Antworten wurden gespeichert.
study_full_title: Diese Studie ist voll
study_full_text: Zurzeit ist kein Platz frei. Vielen Dank für Ihr Interesse.
no_consent_title: Sie haben nicht teilgenommen
no_consent_text: Es wurde nichts über Sie gespeichert. Sie können diese Seite schließen.
closed_title: Diese Studie ist nicht geöffnet
closed_text: Sie nimmt keine neuen Teilnehmenden auf.
known_title: Sie haben bereits teilgenommen
known_text: Ihre Antworten liegen uns vor. Hier ist nichts weiter zu tun.
nothing_due_title: Sie waren schon einmal hier
nothing_due_text: Zurzeit steht Ihnen kein weiterer Teil dieser Studie offen.
wave_closed_title: Dieser Teil der Studie ist beendet
wave_closed_text: Er kann nicht mehr beantwortet werden. Vielen Dank für Ihre Teilnahme am früheren Teil.
wave_closed_on: Er endete am {date}.
withdrawn_title: Sie nehmen an dieser Studie nicht mehr teil
withdrawn_text: Ihre Antworten und Kontaktdaten wurden gelöscht.
unknown_title: Dieser Link funktioniert nicht
unknown_text: Prüfen Sie, ob Sie die ganze Adresse kopiert haben.
busy_title: Zu viele Personen starten gleichzeitig
busy_text: Bitte versuchen Sie es in einigen Minuten erneut.
retry_title: Das konnten wir noch nicht speichern
retry_text: Der Dienst ist kurz nicht erreichbar. Ihre Eingaben sind nicht verloren. Lassen Sie diese Seite geöffnet und versuchen Sie es gleich noch einmal.
retry: Erneut versuchen
your_code: Ihr Code
earlier_code: "Ihr Code für den früheren Teil:"
return: Zurück zu {platform}
return_elsewhere: Zurück zu der Website, von der Sie kamen
returning: Sie werden in wenigen Sekunden weitergeleitet.
return_by_hand: Bitte kehren Sie zu {platform} zurück und geben Sie Ihre Teilnahme dort zurück.
return_the_new_one: Falls Sie diese Studie gerade erneut auf {platform} gestartet haben, geben Sie diese Teilnahme bitte dort zurück. Behalten Sie die, unter der Sie geantwortet haben.
start_there: Für die Vergütung brauchen Sie auf {platform} eine Teilnahme an diesem Teil. Falls Sie noch keine haben, starten Sie sie jetzt dort. Sie müssen nicht erneut antworten.
next_participant: Nächste Person
kiosk_over_title: Diese Sitzung ist beendet
kiosk_over_text: Dieser Computer wird gemeinsam genutzt, daher werden die Seiten geschlossen, sobald die nächste Person beginnt. Mit Ihrem persönlichen Link kommen Sie zurück. Falls Sie gerade erst begonnen haben, erlauben Sie Cookies oder fragen Sie die Studienleitung.
personal_link_summary: Ihr persönlicher Link und der Widerruf
personal_link: Bewahren Sie diesen persönlichen Link auf. Damit kehren Sie hierher zurück und können jederzeit widerrufen.
withdraw: Teilnahme widerrufen
withdraw_elsewhere: Um Ihre Teilnahme zu widerrufen, nutzen Sie den persönlichen Link aus dem Browser, in dem Sie begonnen haben. Oder bitten Sie die Studienleitung, Ihre Antworten zu löschen, und nennen Sie die ID, mit der Sie teilgenommen haben.
withdraw_text: Dadurch werden alle Ihre Antworten und Kontaktdaten unwiderruflich gelöscht. Es bleibt nur, was für Ihre Vergütung und zum Ausschluss einer zweiten Teilnahme nötig ist.
withdraw_confirm: Meine Antworten löschen
close: Schließen
rate_again: Ab {date} können Sie erneut Ihre Meinung abgeben.
cancel: Zurück
retest_title: Willkommen zurück
retest_text: Der nächste Teil dieser Studie ist bereit. Sie sehen dasselbe Material noch einmal und beantworten einige Fragen.
retest_start: Starten
retest_later: Der nächste Teil dieser Studie beginnt am {date}.
contact_text: Wenn Sie per E-Mail eingeladen werden möchten, hinterlassen Sie Ihre Adresse. Sie wird getrennt von Ihren Antworten gespeichert.
email: E-Mail-Adresse
time_zone: Ihre Zeitzone
contact_save: Mich einladen
contact_invalid: Bitte geben Sie eine E-Mail-Adresse wie name@example.org ein und wählen Sie eine Zeitzone.
contact_saved: Wir laden Sie per E-Mail ein.
contact_change: Adresse oder Zeitzone korrigieren
opt_out: Keine E-Mails mehr zu dieser Studie
opt_out_text: Ihre Adresse wird gelöscht. Ihre Antworten bleiben erhalten.
opted_out: Wir senden Ihnen keine E-Mails mehr zu dieser Studie.
invitation_subject: "Der nächste Teil Ihrer Studie: {title}"
reminder_subject: "Erinnerung: {title}"
invitation_text: Vielen Dank für Ihre Teilnahme an „{title}“. Der nächste Teil ist bis {date} geöffnet. Dieser Link ist nur für Sie bestimmt.
search_go: Suchen
search_question: Ihre Frage
search_answer: Ihre Antwort
search_words: Suchbegriffe
search_begin: Geben Sie einige Wörter ein und wählen Sie Suchen.
search_nothing: Keine weiteren Treffer. Versuchen Sie andere Wörter.
search_range: Ergebnisse {first} bis {last} von {matches}
search_earlier: Vorherige Ergebnisse
search_more: Weitere Ergebnisse
search_back: Zurück zu den Ergebnissen
search_bars: Ein längerer Balken bedeutet eine bessere Übereinstimmung. Jede Farbe zeigt, wie viel davon auf eines Ihrer Wörter entfällt.
search_match: Übereinstimmung im Vergleich zum besten Ergebnis
search_shares: Anteil jedes Wortes
search_relevance: Relevanz
search_confidence: Sicherheit
search_relevance_means: Die Relevanz zeigt, wie gut ein Ergebnis im Vergleich zum besten zu Ihren Wörtern passt.
search_confidence_means: "Die Sicherheit zeigt, wie wenig sich das ändern würde, wenn zufällig Wörter Ihrer Suche entfielen: Sie ist höher, wenn der Treffer auf mehreren Wörtern beruht."
search_not_enough: Bitte suchen und lesen Sie noch etwas, bevor Sie fortfahren.
search_open_more: Bitte öffnen Sie ein Ergebnis, das Sie noch nicht gelesen haben, bevor Sie fortfahren.
search_too_many: Sie haben sehr viel gesucht. Bitte warten Sie eine Minute oder geben Sie unten Ihre Antwort ein.
search_over: Diese Suche ist beendet. Laden Sie die Seite neu, um fortzufahren.
search_missing: Die Dokumente für diese Suche fehlen. Bitte sagen Sie der Studienleitung Bescheid.
trial_title: Fall {number} von {total}
trial_practice_title: Übungsfall {number} von {total}
trial_practice: Dieser Fall dient der Übung und wird nicht gewertet.
trial_question: Wie entscheiden Sie?
trial_final_question: Wie entscheiden Sie endgültig?
trial_confidence: Wie sicher sind Sie sich bei dieser Entscheidung?
trial_unsure: Überhaupt nicht sicher
trial_sure: Völlig sicher
trial_advice: "Die KI empfiehlt:"
trial_explanation: Die Erklärung der KI
trial_image: Ein Bild zu diesem Fall
trial_explanation_image: Die Erklärung der KI als Bild
trial_again: Ihre erste Entscheidung ist getroffen. Lesen Sie weiter, und treffen Sie dann die endgültige.
trial_first: "Ihre erste Entscheidung:"
trial_yours: "Ihre Entscheidung:"
trial_correct: "Die richtige Antwort:"
trial_right: Ihre Entscheidung war richtig
trial_wrong: Ihre Entscheidung war nicht richtig
trial_time_limit: "Verbleibende Sekunden, um Ihre Entscheidung zu senden: {seconds}"
trial_late: Die Zeit für diese Entscheidung ist abgelaufen. Fahren Sie fort, wenn Sie bereit sind.
trial_missing: Die Studie hat hier keinen Fall zu zeigen.
