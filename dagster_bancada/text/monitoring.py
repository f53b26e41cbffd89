"""What monthly monitoring finds."""

from .message import Message

MESSAGES = {
    "within_window": Message(
        "Within the window from {first:month} to {last:month}:",
        "Dentro da janela de {first:month} a {last:month}:",
    ),
    "against_reference": Message(
        "This month against the reference, {first:month} to {last:month}:",
        "Este mês contra a referência, de {first:month} a {last:month}:",
    ),
    "degraded_again": Message(
        "This is at least the second month in a row.", "É pelo menos o segundo mês seguido."
    ),
    "events_vanished": Message(
        "Events in the month: {events:int}, against about {usual:int} in each earlier month of its window. Rows or labels may have stopped arriving.",
        "Eventos no mês: {events:int}, contra cerca de {usual:int} em cada mês anterior da janela. Linhas ou rótulos podem ter parado de chegar.",
    ),
    "first_verdict": Message(
        "The first verdict to be announced is {verdict}.",
        "O primeiro veredito a ser comunicado é {verdict}.",
    ),
    "verdict_was": Message(
        "The verdict went from {before} to {verdict}.",
        "O veredito passou de {before} para {verdict}.",
    ),
    "provisional": Message(
        "Provisional: the month's labels had not matured, so some events still look like non-events.",
        "Provisório: os rótulos do mês ainda não tinham maturado, e alguns eventos ainda parecem não eventos.",
    ),
    "month_refused": Message(
        "The month was refused when looked at alone, so its window was not judged. The figures are the month's alone.",
        "O mês falhou na própria verificação de entrada, e sua janela não foi julgada. Os números são só do mês.",
    ),
    "months_left_out": Message(
        "Left out of the window, as they were refused when looked at alone: {months:month}.",
        "Fora da janela, por falha na própria verificação de entrada: {months:month}.",
    ),
    "other_versions_left_out": Message(
        "The window holds model version {version} only. These months mostly used another: {months:month}.",
        "A janela traz só a versão {version} do modelo. Estes meses usaram sobretudo outra: {months:month}.",
    ),
    "undated_rows": Message(
        "Rows of the source with a blank date, which belong to no month and were left out: {rows:int}.",
        "Linhas da origem com data em branco, que não pertencem a mês algum e ficaram de fora: {rows:int}.",
    ),
    "other_versions_rows": Message(
        "Rows of this month that another model version scored, and that were left out: {rows:int}, with {events:int} events.",
        "Linhas deste mês pontuadas por outra versão do modelo, que ficaram de fora: {rows:int}, com {events:int} eventos.",
    ),
    "rows_outside_month": Message(
        "Rows that the source gave for this month but that are dated outside it, and were left out: {rows:int}. Check the time zone of its bounds.",
        "Linhas que a origem entregou para este mês, mas com data fora dele, e que ficaram de fora: {rows:int}. Confira o fuso horário dos limites.",
    ),
    "unscored_outcomes_undated": Message(
        "Outcomes that match no score: {rows:int}. They carry no date, so they count against every month; add the case's date to the outcomes table to place them.",
        "Desfechos sem score correspondente: {rows:int}. Como não trazem data, contam contra todos os meses; inclua a data do caso na tabela de desfechos para situá-los.",
    ),
    "unscored_outcomes_uncounted": Message(
        "Outcomes with no score could not be counted. Add the case's date to the outcomes table, or partition it by the case's month.",
        "Não foi possível contar os desfechos sem score. Inclua a data do caso na tabela de desfechos ou particione-a pelo mês do caso.",
    ),
    "no_reference_yet": Message(
        "No reference period precedes this month yet, so a slow slide is harder to see.",
        "Ainda não há período de referência anterior a este mês, e por isso uma queda lenta é mais difícil de ver.",
    ),
    "pinned_reference_refused": Message(
        "The pinned reference, {first:month} to {last:month}, fails checks 1 to 4, so no month is compared with it. Pin another period.",
        "A referência fixada, de {first:month} a {last:month}, falha nas verificações 1 a 4, e nenhum mês é comparado com ela. Fixe outro período.",
    ),
    "reference_gate_fired": Message(
        "The score has decayed against its reference: the AUROC fell from {earlier:f3} to {later:f3} in this month alone (interval of the drop {low:f3} to {high:f3}).",
        "O score se degradou frente à referência: a AUROC caiu de {earlier:f3} para {later:f3} neste mês isolado (intervalo da queda de {low:f3} a {high:f3}).",
    ),
    "no_scores": Message("The month has no scores.", "O mês não tem nenhum score."),
    "shift_unmeasured": Message(
        "The shift was not measured: this model version has no earlier scores to compare with.",
        "O deslocamento não foi medido: esta versão do modelo não tem scores anteriores para comparar.",
    ),
    "psi_high": Message(
        "The score's PSI against the reference is {psi:f3}, over the limit of {limit:f2}.",
        "O PSI do score contra a referência é {psi:f3}, acima do limite de {limit:f2}.",
    ),
    "psi_low": Message(
        "The score's PSI against the reference is {psi:f3}, within the limit of {limit:f2}.",
        "O PSI do score contra a referência é {psi:f3}, dentro do limite de {limit:f2}.",
    ),
    "volume_moved": Message(
        "The volume has moved: {scored:int} scores, {ratio:pct} of a reference month's.",
        "O volume mudou: {scored:int} scores, {ratio:pct} de um mês da referência.",
    ),
    "volume_steady": Message(
        "The month has {scored:int} scores, {ratio:pct} of a reference month's.",
        "O mês tem {scored:int} scores, {ratio:pct} de um mês da referência.",
    ),
    "within_days": Message(
        "Within the cases from {first:date} to {last:date}:",
        "Entre os casos de {first:date} a {last:date}:",
    ),
    "degradation_open": Message(
        "The degradation first seen in {since:month} is still open. Before it, the AUROC was {level:f3}.",
        "A degradação vista pela primeira vez em {since:month} continua aberta. Antes dela, a AUROC era {level:f3}.",
    ),
    "under_level": Message(
        "This month's AUROC is {auroc:f3}, clearly under the earlier {level:f3}.",
        "A AUROC deste mês é {auroc:f3}, claramente abaixo dos {level:f3} anteriores.",
    ),
    "not_shown_back": Message(
        "This month's AUROC is {estimate:f3} ({low:f3} to {high:f3}), which does not yet show that the score is back.",
        "A AUROC deste mês é {estimate:f3} ({low:f3} a {high:f3}), o que ainda não mostra que o score voltou.",
    ),
    "back_unknown": Message(
        "This month cannot show whether the score is back.",
        "Este mês não permite saber se o score voltou.",
    ),
    "back_at_level": Message(
        "From {first:month} on, the AUROC is {auroc:f3}, and at least {low:f3}. It was {level:f3} before the degradation of {since:month}, which is now closed.",
        "A partir de {first:month}, a AUROC é {auroc:f3}, e no mínimo {low:f3}. Ela era {level:f3} antes da degradação de {since:month}, agora encerrada.",
    ),
    "level_accepted": Message(
        "The degradation of {since:month} is closed by a decision, not by a recovery: {first:month} to {last:month} was accepted as the new reference.",
        "A degradação de {since:month} foi encerrada por decisão, não por recuperação: o período de {first:month} a {last:month} foi aceito como nova referência.",
    ),
    "version_changed": Message(
        "The model version changed from {old} to {new}. Until {new} has a reference of its own, it is held to the level of {old}.",
        "A versão do modelo mudou de {old} para {new}. Até que {new} tenha referência própria, ela é comparada com o nível de {old}.",
    ),
    "pinned_reference_holds_a_fall": Message(
        "The score fell within the pinned reference, {first:month} to {last:month}, so no month is compared with it. Pin a period wholly before the fall or, to accept the lower level, wholly after it.",
        "O score caiu dentro da referência fixada, de {first:month} a {last:month}, e nenhum mês é comparado com ela. Fixe um período todo anterior à queda ou, para aceitar o nível mais baixo, todo posterior a ela.",
    ),
    "days_lacking": Message(
        "The month is not whole: {days:int} days between {first:date} and {last:date} have no rows or almost none, unlike the months before.",
        "O mês não está completo: {days:int} dias entre {first:date} e {last:date} não têm linhas ou quase não têm, ao contrário dos meses anteriores.",
    ),
    "volume_lacking": Message(
        "The month is not whole: it has {volume:int} cases, where the months before had about {usual:int}.",
        "O mês não está completo: tem {volume:int} casos, quando os meses anteriores tinham cerca de {usual:int}.",
    ),
    "event_rate_fell": Message(
        "The event rate is {rate:pct}, against {usual:pct} in the months before. Part of the labels may not have arrived.",
        "A taxa de eventos é {rate:pct}, contra {usual:pct} nos meses anteriores. Parte dos rótulos pode não ter chegado.",
    ),
    "event_rate_jumped": Message(
        "The event rate is {rate:pct}, against {usual:pct} in the months before. The outcomes may be swapped, or the non-events missing.",
        "A taxa de eventos é {rate:pct}, contra {usual:pct} nos meses anteriores. Os desfechos podem estar trocados, ou podem faltar os não eventos.",
    ),
    "confirm_if_real": Message(
        "If this change is real, add {month} to the setting confirmed_months.",
        "Se essa mudança for real, inclua {month} na configuração confirmed_months.",
    ),
    "month_confirmed": Message(
        "This month is unlike those before it. It was judged because the setting confirmed_months says that the change is real.",
        "Este mês difere dos anteriores. Ele foi julgado porque a configuração confirmed_months diz que a mudança é real.",
    ),
    "month_ends_early": Message(
        "The month's last rows are dated {last:date}, earlier than usual. The export may have been cut short.",
        "As últimas linhas do mês são de {last:date}, mais cedo que o habitual. A exportação pode ter sido interrompida.",
    ),
    "months_unread": Message(
        "These earlier months could not be read, so a fall within them would be unknown: {months:month}.",
        "Estes meses anteriores não puderam ser lidos, e uma queda neles seria desconhecida: {months:month}.",
    ),
    "psi_by_chance": Message(
        "The score's PSI against the reference is {psi:f3}. That is over the limit of {limit:f2}, but so few scores can give it by chance.",
        "O PSI do score contra a referência é {psi:f3}. Isso passa do limite de {limit:f2}, mas tão poucos scores podem dar esse valor por acaso.",
    ),
    "scores_blank": Message(
        "{share:pct} of the month's rows have no score, against {usual:pct} before.",
        "{share:pct} das linhas do mês não têm score, contra {usual:pct} antes.",
    ),
    "score_piled_up": Message(
        "The single score {value:number} holds {share:pct} of the month's rows, against {usual:pct} before. It may be a fallback value.",
        "O score {value:number}, sozinho, reúne {share:pct} das linhas do mês, contra {usual:pct} antes. Pode ser um valor de contingência.",
    ),
}
