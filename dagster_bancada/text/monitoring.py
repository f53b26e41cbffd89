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
        "The month failed its own gate, so its window was not judged. The figures are the month's alone.",
        "O mês falhou na própria verificação de entrada, e sua janela não foi julgada. Os números são só do mês.",
    ),
    "months_left_out": Message(
        "Left out of the window, for failing their own gate: {months:month}.",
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
        "No reference period precedes this month yet, so a slow slide would go unseen.",
        "Ainda não há período de referência anterior a este mês, e uma queda lenta passaria despercebida.",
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
        "The shift was not measured: no reference period precedes this month yet.",
        "O deslocamento não foi medido: ainda não há período de referência anterior a este mês.",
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
}
