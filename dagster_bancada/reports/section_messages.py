"""The full report's sections on what was measured, and its audit trail."""

from dagster_bancada.text import Message

MESSAGES = {
    "section.checks": Message("The eight checks", "As oito verificações"),
    "section.falsification": Message("Falsification tests", "Testes de falsificação"),
    "section.operating": Message("Operating point", "Ponto de operação"),
    "section.origins": Message("Evidence and assumptions", "Evidências e premissas"),
    "section.limits": Message("Limits", "Limites"),
    "section.audit": Message("Audit trail", "Trilha de auditoria"),
    "how_to_read": Message(
        "An event is the outcome that the score should predict, such as a fraud. A group is a customer or a card. The AUROC is the chance that an event is ranked riskier than a non-event: 0.5 is a coin toss and 1 is perfect. Ranges in brackets are 95% intervals.",
        "Evento é o desfecho que o score deve prever, como uma fraude. Grupo é um cliente ou cartão. A AUROC é a probabilidade de um evento ser classificado como mais arriscado que um não evento: 0,5 é cara ou coroa, e 1 é a perfeição. As faixas entre parênteses são intervalos de 95%.",
    ),
    "checks_explained": Message(
        "The checks are read in order, and the first to fail gives the verdict. One that is inconclusive or does not apply leaves a caveat instead.",
        "As verificações são lidas em ordem, e a primeira que falha dá o veredito. Uma verificação inconclusiva ou que não se aplica deixa uma ressalva.",
    ),
    "check": Message("Check", "Verificação"),
    "check_question": Message("Question", "Pergunta"),
    "check_nature": Message("Nature", "Natureza"),
    "state": Message("Result", "Resultado"),
    "measured_unread": Message(
        "Measured, but not interpreted, because an earlier check failed. These figures support no conclusion.",
        "Medida, mas não interpretada, porque uma verificação anterior falhou. Estes números não sustentam conclusão alguma.",
    ),
    "never_run": Message(
        "Not run, because an earlier check failed.",
        "Não executada, porque uma verificação anterior falhou.",
    ),
    "rows": Message("Rows", "Linhas"),
    "left_out": Message("Left out", "De fora"),
    "groups_with_events": Message("Groups with events", "Grupos com eventos"),
    "distinct_scores": Message("Distinct scores", "Scores distintos"),
    "null.mean": Message("Mean AUROC", "AUROC média"),
    "null.deviation": Message("Standard deviation", "Desvio-padrão"),
    "null.error": Message("Standard error of the mean", "Erro-padrão da média"),
    "null.tolerance": Message("Tolerance, in standard errors", "Tolerância, em erros-padrão"),
    "timing_unchecked": Message(
        "The times of scoring and of the outcome are not mapped, so nothing checked that the score came first.",
        "Os horários da pontuação e do desfecho não estão mapeados, e nada verificou se o score veio antes.",
    ),
    "control.target": Message("Planted AUROC", "AUROC plantada"),
    "control.draw": Message("Draw {number:int}", "Sorteio {number:int}"),
    "null_explained": Message(
        "The histogram shows what a score with no information achieves on this sample. Each shuffle moves a group's events together, so bursts of fraud stay bursts. The further the observed line lies to its right, the less chance can explain it.",
        "O histograma mostra o que um score sem informação alcança nesta amostra. Cada permutação move juntos os eventos de um grupo, de modo que rajadas de fraude continuam rajadas. Quanto mais à direita dele fica a linha observada, menos o acaso a explica.",
    ),
    "gain.gain": Message("Gain", "Ganho"),
    "gain.out_of_time": Message("Gain out of time", "Ganho fora do tempo"),
    "gain.optimism": Message("Optimism", "Otimismo"),
    "monitoring_explained": Message(
        "The verdict judges the window, which holds the cases of {dates}. A window can hide a bad month or a slow slide, so the month is also compared, alone, with a frozen reference period.",
        "O veredito julga a janela, que reúne os casos de {dates}. Como uma janela pode esconder um mês ruim ou uma queda lenta, o mês é também comparado, isolado, com um período de referência congelado.",
    ),
    "reference_gate": Message("Comparison with the reference", "Comparação com a referência"),
    "no_reference_gate": Message(
        "This month was not compared with a reference.",
        "Este mês não foi comparado com uma referência.",
    ),
    "alerts_this_month": Message("This month's alerts", "Alertas deste mês"),
    "alert_was_quiet": Message(
        "Recorded as history, and sent to nobody.",
        "Registrado como histórico, sem envio a ninguém.",
    ),
    "recent_months": Message("The latest months", "Os últimos meses"),
    "falsification_explained": Message(
        "Each test tries to explain the score's performance away. No test changes the verdict, but a failure limits what the score can be credited with. Failures stand first.",
        "Cada teste tenta derrubar o desempenho do score com outra explicação. Nenhum altera o veredito, mas uma falha limita o mérito que se pode atribuir ao score. As falhas vêm primeiro.",
    ),
    "tests_not_run": Message("Tests not run", "Testes não executados"),
    "test": Message("Test", "Teste"),
    "test_needs": Message("What it needs", "O que falta"),
    "post_hoc_explained": Message(
        "Post hoc: the test was added after the protocol was recorded, and carries less weight than a planned one.",
        "Post hoc: o teste foi incluído depois do registro do protocolo e pesa menos que um planejado.",
    ),
    "deviation_explained": Message(
        "Deviation: the recorded protocol planned the test, and it was not run.",
        "Desvio: o protocolo registrado previa o teste, e ele não foi executado.",
    ),
    "operating_explained": Message(
        "These figures show what the score does at each cut-off. They are not part of the verdict and carry less authority, since no check tests them and the costs rest on the operator's assumptions.",
        "Estes números mostram o que o score faz em cada ponto de corte. Não fazem parte do veredito e têm menos autoridade, pois nenhuma verificação os testa e os custos dependem das premissas do operador.",
    ),
    "no_operating_point": Message(
        "No operating point was measured for this sample.",
        "O ponto de operação não foi medido para esta amostra.",
    ),
    "capture": Message("Capture", "Captura"),
    "captured_events": Message("Events captured", "Eventos capturados"),
    "captured_amount": Message("Lost amount captured", "Valor perdido capturado"),
    "lost_amount": Message("Lost amount", "Valor perdido"),
    "ranking": Message("Quality of the ranking", "Qualidade da ordenação"),
    "average_precision_is": Message(
        "Average precision is {average:f3} ({span}) at a prevalence of {prevalence}: {multiple:f1} times what chance gives ({multiples}).",
        "A precisão média é {average:f3} ({span}), com prevalência de {prevalence}: {multiple:f1} vezes o que o acaso daria ({multiples}).",
    ),
    "card_precision_is": Message(
        "Card precision at {cards:int} cards a day is {precision} (days averaged: {days:int}).",
        "A precisão por cartão, com {cards:int} cartões por dia, é de {precision} (dias na média: {days:int}).",
    ),
    "thresholds": Message("Cut-offs", "Pontos de corte"),
    "chosen_by": Message("Best by", "Melhor por"),
    "cutoff": Message("Cut-off", "Ponto de corte"),
    "flagged": Message("Cases flagged", "Casos sinalizados"),
    "events_flagged": Message("Events flagged", "Eventos sinalizados"),
    "events_missed": Message("Events missed", "Eventos perdidos"),
    "flag_nothing": Message("flag nothing", "não sinalizar"),
    "thresholds_explained": Message(
        "Cut-offs are rounded here, and the best ones were chosen on this same sample.",
        "Os pontos de corte estão arredondados aqui, e os melhores foram escolhidos nesta mesma amostra.",
    ),
    "expected_cost": Message(
        "Expected cost, projected to a month", "Custo esperado, projetado para um mês"
    ),
    "cost.no_review": Message("No review", "Sem revisão"),
    "cost.best": Message("Lowest cost", "Menor custo"),
    "cost.within": Message("Lowest within capacity", "Menor dentro da capacidade"),
    "cost.in_use": Message("Cut-off in use", "Corte em uso"),
    "monthly_reviews": Message("Reviews a month", "Revisões por mês"),
    "monthly_cost": Message("Monthly cost", "Custo mensal"),
    "monthly_saving": Message("Monthly saving", "Economia mensal"),
    "over_capacity": Message("over capacity", "acima da capacidade"),
    "weighted_loss": Message("Loss under the cost matrix", "Perda sob a matriz de custos"),
    "loss_total": Message("Loss on the sample", "Perda na amostra"),
    "loss_per_case": Message("Loss per case", "Perda por caso"),
    "operating_notes": Message("Notes, and what to supply", "Notas e o que falta informar"),
    "the_run": Message("The run", "A execução"),
    "package": Message("Software", "Software"),
    "seed": Message("Seed", "Semente"),
    "round": Message("Round", "Rodada"),
    "recorded": Message("Recorded", "Registro"),
    "result_number": Message("Result number", "Número do resultado"),
    "protocol_version": Message("Protocol version", "Versão do protocolo"),
    "window_months": Message("Window, in months", "Janela, em meses"),
    "reference_pinned": Message(
        "{first:month} to {last:month}, pinned by the operator",
        "{first:month} a {last:month}, fixada pelo operador",
    ),
    "reference_default": Message("{first:month} to {last:month}", "{first:month} a {last:month}"),
    "model_version": Message("Model version", "Versão do modelo"),
    "stamp": Message("Hash of protocol and rows", "Hash do protocolo e das linhas"),
    "columns": Message("Columns", "Colunas"),
    "role.score": Message("Score", "Score"),
    "role.outcome": Message("Outcome", "Desfecho"),
    "role.segments": Message("Segment", "Segmento"),
    "role.amount": Message("Amount", "Valor"),
    "role.weight": Message("Weight", "Peso"),
    "role.group": Message("Group", "Grupo"),
    "role.date": Message("Date", "Data"),
    "role.case_id": Message("Case id", "Identificador do caso"),
    "role.scored_at": Message("Time of scoring", "Horário da pontuação"),
    "role.outcome_at": Message("Time of the outcome", "Horário do desfecho"),
    "role.model_version": Message("Model version", "Versão do modelo"),
    "role.source": Message("Source", "Fonte"),
    "role.ablated_score": Message("Ablated score", "Score com ablação"),
    "role.similarity": Message("Similarity", "Similaridade"),
    "role.challenger_scores": Message("Challenger score", "Score desafiante"),
    "direction": Message("Direction", "Sentido"),
    "higher_is_riskier": Message("Higher is riskier", "Maior é mais arriscado"),
    "lower_is_riskier": Message("Lower is riskier", "Menor é mais arriscado"),
    "policy.min_cases": Message("Minimum cases", "Mínimo de casos"),
    "policy.min_events": Message("Minimum events", "Mínimo de eventos"),
    "policy.max_interval_width": Message("Maximum interval width", "Largura máxima do intervalo"),
    "policy.min_gain": Message("Minimum gain", "Ganho mínimo"),
    "policy.max_band_range": Message(
        "Maximum range across amount bands", "Amplitude máxima entre faixas de valor"
    ),
    "policy.max_drop": Message("Maximum drop", "Queda máxima"),
    "policy.max_left_out": Message(
        "Most rows or events left out", "Máximo de linhas ou eventos de fora"
    ),
    "policy.leakage_auroc": Message("AUROC taken as leakage", "AUROC tida como vazamento"),
    "policy.stability_rule": Message("Bands fail on", "As faixas falham por"),
    "policy.interval_rule": Message("Intervals", "Intervalos"),
    "policy.min_within_source_share": Message(
        "Least separation kept within sources", "Separação mínima mantida dentro das fontes"
    ),
    "policy.min_across_sources_share": Message(
        "Least separation kept across sources", "Separação mínima mantida entre fontes"
    ),
    "policy.max_ablated_share": Message(
        "Most separation kept after ablation", "Separação máxima mantida após a ablação"
    ),
    "policy.max_rediscovery_share": Message(
        "Most rediscoveries in the list", "Máximo de redescobertas na lista"
    ),
    "policy.min_novel_share": Message(
        "Least separation kept on novel cases", "Separação mínima mantida nos casos inéditos"
    ),
    "policy.similarity_floor": Message("Similarity floor", "Piso de similaridade"),
    "policy.similarity_ceiling": Message("Similarity ceiling", "Teto de similaridade"),
    "rule.beyond_chance": Message("a range beyond chance", "amplitude além do acaso"),
    "rule.range": Message("the range alone", "amplitude apenas"),
    "rule.percentile": Message("percentiles 2.5 and 97.5", "percentis 2,5 e 97,5"),
    "rule.influence": Message(
        "from each group's influence (method 2)", "pela influência de cada grupo (método 2)"
    ),
    "rule.expanded": Message(
        "percentiles widened for few groups with events",
        "percentis alargados para poucos grupos com eventos",
    ),
    "overridden": Message("overridden", "ajustado"),
    "constants": Message(
        "No setting moves the method's constants: a tolerance of {tolerance:f2} on the null mean, a significance level of {level:f2}, and {rounds:int} rounds at most.",
        "Nenhuma configuração altera as constantes do método: tolerância de {tolerance:f2} na média nula, nível de significância de {level:f2} e no máximo {rounds:int} rodadas.",
    ),
    "amendments": Message("The protocol and its amendments", "O protocolo e suas emendas"),
    "version_number": Message("Version {number:int}", "Versão {number:int}"),
    "applies_from": Message("Applies from", "Vale desde"),
    "reason": Message("Reason", "Motivo"),
    "changes": Message("Changes", "Alterações"),
    "original_protocol": Message(
        "The protocol as first recorded.", "O protocolo como registrado originalmente."
    ),
    "earlier_results": Message(
        "Earlier results for this month, which this one supersedes",
        "Resultados anteriores deste mês, que este substitui",
    ),
    "fingerprints": Message("The rows behind this result", "As linhas por trás deste resultado"),
    "used_in": Message("Use", "Uso"),
    "fingerprint": Message(
        "Fingerprint of the archived rows", "Impressão digital das linhas arquivadas"
    ),
    "section.summary": Message("Conclusion", "Conclusão"),
    "section.monitoring": Message("Month by month", "Mês a mês"),
    "section.diagnosis": Message("The change in detail", "A mudança em detalhe"),
    "change": Message("Change", "Variação"),
    "gain.baseline": Message(
        "Trivial signals alone, out of fold", "Só os sinais triviais, em validação cruzada"
    ),
    "gain.with_score": Message("With the score, out of fold", "Com o score, em validação cruzada"),
    "gain_explained": Message(
        "The trivial signals are the amount and the group's frequency, where mapped. These AUROCs are out of fold: each comes from a small model that is measured on groups that it was not fitted on, so it differs from the score's own AUROC. Optimism is the part of the gain that is lost when fitting on the earlier period and measuring on the later. It decides nothing.",
        "Os sinais triviais são o valor e a frequência do grupo, quando mapeados. Estas AUROCs vêm de validação cruzada: cada uma é de um pequeno modelo, medido em grupos nos quais não foi ajustado, e por isso difere da AUROC do próprio score. Otimismo é a parte do ganho que se perde ao ajustar no período anterior e medir no posterior. Ele nada decide.",
    ),
    "refused_auroc": Message(
        "On these rows the AUROC is {auroc:f3}. The sample was refused, so that says nothing about the score.",
        "Nestas linhas, a AUROC é {auroc:f3}. Como a amostra foi recusada, isso nada diz sobre o score.",
    ),
    "threshold_table": Message(
        "The exact values, with all the metrics, for a selection of cut-offs that spans the scores:",
        "Os valores exatos, com todas as métricas, para uma seleção de cortes que cobre os scores:",
    ),
    "full_threshold_table": Message(
        "Every exact cut-off, with all its metrics:",
        "Todos os pontos de corte exatos, com todas as métricas:",
    ),
    "count.tp": Message("True positives", "Verdadeiros positivos"),
    "count.fp": Message("False positives", "Falsos positivos"),
    "count.tn": Message("True negatives", "Verdadeiros negativos"),
    "count.fn": Message("False negatives", "Falsos negativos"),
    "data_docs": Message(
        "The entry checks in Great Expectations' Data Docs:",
        "As verificações de entrada no Great Expectations (em inglês):",
    ),
    "rescore": Message("Function that scores again", "Função que pontua de novo"),
}
