# Brazilian Portuguese. Model-translated from en.yaml, and not checked by a native speaker.
continue: Continuar
finish: Concluir
step: Etapa {number} de {total}
language: Idioma
duration: Leva cerca de {minutes} minutos.
duration_one: Leva cerca de um minuto.
time_limit: Conclua em até {minutes} minutos após o início.
time_limit_one: Conclua em até um minuto após o início.
agree: Concordo em participar
decline: Não concordo
your_id: Seu ID do {platform}
id_needed: Informe seu ID do {platform} para poder receber o pagamento.
id_invalid: 'Isso não é um ID do {platform}. O seu tem 24 letras e dígitos: copie-o do seu perfil no {platform}.'
consent_changed: Esta página mudou desde que você a abriu. Leia-a novamente.
group_title: Sobre você
group_question: Qual destas opções descreve você melhor?
group_none: Nenhuma destas
screening_title: Primeiro, algumas perguntas
terminology_title: Termos usados neste estudo
stimulus_title: Observe com atenção
open_link: Abrir o sistema em uma nova aba
come_back: Quando terminar lá, volte a esta página.
frame_title: O sistema
captions: Legendas
minimum_time: Fique pelo menos {seconds} segundos nesta página.
minimum_time_one: Fique pelo menos um segundo nesta página.
too_soon: Fique um pouco mais nesta página. Você poderá continuar em {seconds} segundos.
too_soon_one: Fique um pouco mais nesta página. Você poderá continuar em um segundo.
task_unfinished: Use o sistema um pouco mais antes de continuar.
quiz_title: Sobre o que você viu
quiz_tries: Você tem duas tentativas para responder a estas perguntas.
quiz_reread: O que foi mostrado a você
quiz_again: Algumas das suas respostas não estavam corretas. Olhe novamente e responda mais uma vez. Esta é sua última tentativa.
questionnaire_title: Sua opinião
optional: opcional
no_response: Sem resposta
answer_or_none: Dê uma resposta ou escolha “Sem resposta”, mas não as duas coisas.
whole_number: Informe um número inteiro de {minimum} a {maximum}.
tick_all: Selecione todas as que se aplicam.
strongly_disagree: Discordo totalmente
strongly_agree: Concordo totalmente
review_intro: Avalie a relevância e a clareza de cada afirmação. Se ela for relevante, mas não estiver clara, reformule-a.
relevance: Quão relevante é esta afirmação?
relevance_scale: Nada relevante | Pouco relevante | Neutra | Razoavelmente relevante | Extremamente relevante
clarity: Quão clara é esta afirmação?
clarity_scale: Nada clara | Pouco clara | Neutra | Razoavelmente clara | Extremamente clara
suggestion: Sugira uma redação melhor
problem_title: Algumas respostas precisam da sua atenção
problem_kept: Suas outras respostas continuam aqui.
missing: Responda a esta pergunta.
impossible: Escolha entre as respostas apresentadas.
not_a_number: Digite um número, como 12 ou 2,5, sem separador de milhares.
too_low: Digite {minimum} ou mais.
too_high: Digite {maximum} ou menos.
too_long: Reduza o texto para {limit} caracteres.
complete_title: Agradecemos sua participação
complete_text: Suas respostas foram salvas.
screened_out_title: Agradecemos seu interesse
screened_out_text: Este estudo procura outro grupo de pessoas e, por isso, termina aqui.
failed_quiz_title: O estudo termina aqui
failed_quiz_text: Algumas das suas respostas não corresponderam ao que foi mostrado, por isso não podemos continuar. Agradecemos pelo seu tempo.
timed_out_title: O tempo acabou
timed_out_text: O tempo previsto para este estudo terminou. As respostas que você deu foram salvas.
study_full_title: Este estudo está lotado
study_full_text: Não há vagas no momento. Agradecemos seu interesse.
no_consent_title: Você não participou
no_consent_text: Nada sobre você foi armazenado. Você pode fechar esta página.
closed_title: Este estudo não está aberto
closed_text: Ele não está aceitando novos participantes.
known_title: Você já participou
known_text: Já temos suas respostas, então não há mais nada a fazer aqui.
nothing_due_title: Você já esteve aqui
nothing_due_text: No momento, nenhuma outra parte deste estudo está aberta para você.
wave_closed_title: Esta parte do estudo foi encerrada
wave_closed_text: Não é mais possível respondê-la. Agradecemos pela parte anterior.
wave_closed_on: Ela foi encerrada em {date}.
withdrawn_title: Você não faz mais parte deste estudo
withdrawn_text: Suas respostas e seus dados de contato foram apagados.
unknown_title: Este link não funciona
unknown_text: Verifique se você copiou o endereço inteiro.
busy_title: Há pessoas demais começando ao mesmo tempo
busy_text: Tente novamente em alguns minutos.
retry_title: Ainda não foi possível salvar
retry_text: O serviço está temporariamente indisponível. Nada do que você preencheu foi perdido. Mantenha esta página aberta e tente novamente em instantes.
retry: Tentar novamente
your_code: Seu código
earlier_code: 'Seu código da parte anterior:'
return: Voltar ao {platform}
return_elsewhere: Voltar ao site de origem
returning: O redirecionamento ocorrerá em alguns segundos.
return_by_hand: Volte ao {platform} e devolva sua participação (“Return”).
return_the_new_one: Se você acabou de iniciar este estudo de novo no {platform}, devolva lá essa nova participação (“Return”). Mantenha aquela com a qual você respondeu.
start_there: Para receber o pagamento, você precisa de uma participação nesta parte no {platform}. Se ainda não tiver, inicie-a lá agora. Você não precisará responder de novo.
next_participant: Próximo participante
kiosk_over_title: Esta sessão terminou
kiosk_over_text: Este computador é compartilhado, por isso as páginas são fechadas quando a próxima pessoa começa. Para voltar, use seu link pessoal. Se você acabou de começar, permita os cookies ou fale com a equipe de pesquisa.
personal_link_summary: Seu link pessoal e como desistir
personal_link: Guarde este link pessoal. Ele traz você de volta aqui e permite desistir a qualquer momento.
withdraw: Desistir deste estudo
withdraw_elsewhere: Para desistir deste estudo, use o link pessoal mostrado no navegador em que você começou. Ou peça à equipe de pesquisa que apague suas respostas, informando o ID com que você participou.
withdraw_text: Isso apaga todas as suas respostas e seus dados de contato, e não pode ser desfeito. Só é mantido o necessário para pagar você e impedir uma segunda participação.
withdraw_confirm: Apagar minhas respostas
close: Fechar
rate_again: Você poderá dar sua opinião novamente a partir de {date}.
cancel: Voltar
retest_title: Que bom ter você de volta
retest_text: A próxima parte deste estudo está pronta. Você verá o mesmo material novamente e responderá a algumas perguntas.
retest_start: Começar
retest_later: A próxima parte deste estudo abre em {date}.
contact_text: Se quiser receber um convite por e-mail, deixe seu endereço. Ele fica separado das suas respostas.
email: Endereço de e-mail
time_zone: Seu fuso horário
contact_save: Quero um convite
contact_invalid: Digite um endereço de e-mail, como nome@example.org, e escolha um fuso horário.
contact_saved: Enviaremos um convite por e-mail.
contact_change: Corrigir meu endereço ou fuso horário
opt_out: Parar de receber e-mails sobre este estudo
opt_out_text: Seu endereço será apagado. Suas respostas serão mantidas.
opted_out: Não enviaremos mais e-mails sobre este estudo.
invitation_subject: 'A próxima parte do seu estudo: {title}'
reminder_subject: 'Lembrete: {title}'
invitation_text: Agradecemos sua participação em “{title}”. A próxima parte fica aberta até {date}. Este link é só seu.
search_go: Pesquisar
search_question: Sua pergunta
search_answer: Sua resposta
search_words: Palavras a pesquisar
search_begin: Digite algumas palavras e escolha Pesquisar.
search_nothing: Não há mais resultados. Tente outras palavras.
search_range: Resultados {first} a {last} de {matches}
search_earlier: Resultados anteriores
search_more: Mais resultados
search_back: Voltar aos resultados
search_bars: Uma barra mais longa indica uma correspondência melhor. Cada cor mostra quanto da correspondência vem de uma das suas palavras.
search_match: Correspondência, em relação ao melhor resultado
search_shares: Parcela de cada palavra
search_relevance: Relevância
search_confidence: Confiança
search_relevance_means: A relevância indica o quanto um resultado corresponde às suas palavras, em relação ao melhor resultado.
search_confidence_means: 'A confiança indica quão pouco essa correspondência variaria se palavras fossem retiradas da sua pesquisa ao acaso: ela é maior quando a correspondência se apoia em várias palavras.'
search_not_enough: Pesquise e leia um pouco mais antes de continuar.
search_open_more: Antes de continuar, abra um resultado que você ainda não leu.
search_too_many: Você já pesquisou bastante. Aguarde um minuto ou dê sua resposta abaixo.
search_over: Esta pesquisa terminou. Recarregue a página para continuar.
search_missing: Os documentos desta busca não foram encontrados. Avise a equipe de pesquisa.
trial_title: Caso {number} de {total}
trial_practice_title: Caso de treino {number} de {total}
trial_practice: Este caso é de treino e não conta.
trial_question: Qual é a sua decisão?
trial_final_question: Qual é a sua decisão final?
trial_confidence: Quanta confiança você tem nesta decisão?
trial_unsure: Nenhuma confiança
trial_sure: Confiança total
trial_advice: 'A IA recomenda:'
trial_explanation: A explicação da IA
trial_image: Uma imagem deste caso
trial_explanation_image: A explicação da IA, em imagem
trial_again: Você tomou sua primeira decisão. Agora continue lendo e tome a decisão final.
trial_first: 'Sua primeira decisão:'
trial_yours: 'Sua decisão:'
trial_correct: 'A resposta certa:'
trial_right: Sua decisão estava certa
trial_wrong: Sua decisão não estava certa
trial_time_limit: 'Segundos restantes para enviar sua decisão: {seconds}'
trial_late: O tempo para esta decisão acabou. Continue quando quiser.
trial_missing: O estudo não tem nenhum caso para mostrar aqui.
