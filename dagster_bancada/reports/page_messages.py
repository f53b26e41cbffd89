"""The head of every page, the executive page and the index."""

from dagster_bancada.text import Message

MESSAGES = {
    "kicker": Message("Score validation", "Aferição de score"),
    "page.executive": Message("Executive page", "Laudo executivo"),
    "page.report": Message("Full report", "Laudo completo"),
    "page.index": Message("All months", "Todos os meses"),
    "link.executive": Message("executive", "executivo"),
    "link.report": Message("full", "completo"),
    "span": Message("{low} to {high}", "{low} a {high}"),
    "cases_from": Message(
        "Cases from {first:date} to {last:date}", "Casos de {first:date} a {last:date}"
    ),
    "policy_is": Message("Policy: {mode}", "Política: {mode}"),
    "policy_overridden": Message(", with overrides", ", com ajustes"),
    "mode.conservative": Message("conservative", "conservadora"),
    "mode.standard": Message("standard", "padrão"),
    "mode.exploratory": Message("exploratory", "exploratória"),
    "meaning.degradation": Message(
        "It separates events clearly worse than it did before.",
        "Ele separa os eventos claramente pior do que antes.",
    ),
    "meaning.blind": Message(
        "Nothing here shows that the score held up this month.",
        "Nada aqui mostra que o score se manteve neste mês.",
    ),
    "meaning.provisional": Message(
        "The month's labels had not matured, so the result may change, and it raises no alert.",
        "Os rótulos do mês ainda não tinham maturado; o resultado pode mudar e não dispara alertas.",
    ),
    "auroc": Message("AUROC", "AUROC"),
    "auroc_with_interval": Message("AUROC (95% interval)", "AUROC (intervalo de 95%)"),
    "window_auroc": Message("Window AUROC (95% interval)", "AUROC da janela (intervalo de 95%)"),
    "this_month_alone": Message("This month alone", "Este mês isolado"),
    "cases": Message("Cases", "Casos"),
    "events": Message("Events", "Eventos"),
    "groups": Message("Groups", "Grupos"),
    "why": Message("Why", "Por quê"),
    "what_next": Message("What to do next", "O que fazer agora"),
    "caveats": Message("Caveats", "Ressalvas"),
    "no_caveats": Message(
        "None, beyond the method's own limits.",
        "Nenhuma, além dos limites do próprio método.",
    ),
    "more_in_report": Message(
        "{count:int} more in the full report.", "Mais {count:int} no laudo completo."
    ),
    "no_tests": Message(
        "No falsification test was run.", "Nenhum teste de falsificação foi executado."
    ),
    "label.post_hoc": Message("post hoc", "post hoc"),
    "label.deviation": Message("deviation", "desvio"),
    "operating_brief": Message(
        "Operating point (not part of the verdict).",
        "Ponto de operação (não faz parte do veredito).",
    ),
    "do_not_act": Message(
        "Do not set a cut-off or plan a saving from these figures: this report does not clear the score.",
        "Não defina ponto de corte nem planeje economia com estes números: este laudo não aprova o score.",
    ),
    "capture_brief": Message(
        "The riskiest {share:pct} of cases hold {events} of the events (95% interval).",
        "Os {share:pct} de casos de maior risco reúnem de {events} dos eventos (intervalo de 95%).",
    ),
    "cost_brief": Message(
        "Reviewing scores {cutoff}, about {flagged:int} cases a month, fits the team and would save {saving} a month ({span}). That is optimistic: the cut-off was chosen on these cases.",
        "Revisar os scores {cutoff}, cerca de {flagged:int} casos por mês, cabe na equipe e economizaria {saving} por mês ({span}). É uma estimativa otimista: o corte foi escolhido nestes casos.",
    ),
    "cost_brief_nothing": Message(
        "Within the team's capacity, no cut-off costs less than reviewing nothing.",
        "Dentro da capacidade da equipe, nenhum ponto de corte custa menos do que não revisar nada.",
    ),
    "cost_brief_needs": Message(
        "A saving needs each case's amount and the operator's review cost, review efficacy, monthly volume and team capacity; the full report says which to supply.",
        "A economia depende do valor de cada caso e de custo e eficácia da revisão, volume mensal e capacidade da equipe; o laudo completo diz o que falta informar.",
    ),
    "origin.measured": Message("Measured here", "Medido aqui"),
    "origin.literature": Message("Assumed from the literature", "Assumido da literatura"),
    "origin.operator": Message("Assumed by the operator", "Assumido pelo operador"),
    "brief.measured": Message(
        "The AUROC (0.5 is chance, 1 is a perfect ranking), the checks and the tests, for this period only.",
        "A AUROC (0,5 é o acaso; 1, a ordenação perfeita), as verificações e os testes, só neste período.",
    ),
    "brief.literature": Message(
        "That resampling groups gives valid intervals. If not, they overstate the certainty.",
        "Que reamostrar grupos dá intervalos válidos. Se não der, eles exageram a certeza.",
    ),
    "brief.operator": Message(
        "No selection bias, as declared by {name}: a declaration, not a finding. If it is false, the verdict may be wrong.",
        "Ausência de viés de seleção, segundo {name}: é declaração, não constatação. Se for falsa, o veredito pode estar errado.",
    ),
    "brief.costs": Message(
        "Wrong costs or volumes move the cut-off and the saving.",
        "Custos ou volumes errados deslocam o corte e a economia.",
    ),
    "sign.name": Message("Validator's name and role", "Nome e cargo de quem valida"),
    "sign.signature": Message("Signature", "Assinatura"),
    "sign.date": Message("Date", "Data"),
    "round_of": Message(
        "Round {round:int} of at most {most:int}", "Rodada {round:int} de no máximo {most:int}"
    ),
    "round_number": Message("round {round:int}", "rodada {round:int}"),
    "rounds_uncounted": Message("Rounds were not counted", "As rodadas não foram contadas"),
    "amendments_brief": Message(
        "Protocol amendments: {count:int}, the last on {day:date}",
        "Emendas ao protocolo: {count:int}, a última em {day:date}",
    ),
    "earlier_brief": Message(
        "Earlier results for this month: {count:int}; the first was “{verdict}”",
        "Resultados anteriores deste mês: {count:int}; o primeiro foi “{verdict}”",
    ),
    "latest_month": Message(
        "Latest month judged: {month:month}", "Último mês julgado: {month:month}"
    ),
    "nothing_judged": Message("No month has been judged yet.", "Nenhum mês foi julgado ainda."),
    "month": Message("Month", "Mês"),
    "months": Message("Months", "Meses"),
    "verdict": Message("Verdict", "Veredito"),
    "alerts": Message("Alerts", "Alertas"),
    "reports": Message("Reports", "Laudos"),
    "month_events": Message("Events in the month", "Eventos no mês"),
    "test_failed": Message("Failed test: {name}", "Teste que falhou: {name}"),
    "not_judged": Message("No result for this month", "Sem resultado para este mês"),
    "index_explained": Message(
        "A verdict judges the window of months that ends with its month. Alerts also look at the month alone. A month with no result says nothing about the score. Ranges in brackets are 95% intervals.",
        "O veredito julga a janela de meses que termina no mês indicado. Os alertas olham também o mês isolado. Um mês sem resultado nada diz sobre o score. As faixas entre parênteses são intervalos de 95%.",
    ),
    "month_against_reference": Message(
        "Beyond the verdict: this month alone against the reference",
        "Além do veredito: este mês isolado contra a referência",
    ),
    "window_auroc_short": Message("Window AUROC", "AUROC da janela"),
    "later_alert": Message("Since then, in {month:month}", "Depois disso, em {month:month}"),
    "test_lacks": Message("needs {names}", "exige {names}"),
    "test_was_gated": Message("needs checks 1 and 2 passed", "exige passar nas verificações 1 e 2"),
    "no_interval": Message(
        "no interval",
        "sem intervalo",
    ),
    "meaning.unrecovered": Message(
        "The score decayed in an earlier month, and nothing yet shows that it is back at its level.",
        "O score se degradou em um mês anterior, e nada mostra ainda que voltou ao seu nível.",
    ),
    "meaning.failed_test": Message(
        "The score's performance may be worth less than it seems: {tests}.",
        "O desempenho do score pode valer menos do que parece: {tests}.",
    ),
    "meaning.score_shift": Message(
        "The month's scores are unlike the reference's. That is a notice, not a verdict.",
        "Os scores do mês diferem dos da referência. É um aviso, não um veredito.",
    ),
}
