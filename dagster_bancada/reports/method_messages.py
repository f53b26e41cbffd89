"""What the method asks, assumes and cannot do. It is the same in every report."""

from dagster_bancada.text import Message

MESSAGES = {
    "asks.sample_size": Message(
        "Is the sample sound, and large enough?", "A amostra é íntegra e grande o bastante?"
    ),
    "asks.null_mean": Message(
        "Is the score free of signs that it saw the outcome?",
        "O score está livre de indícios de ter visto o desfecho?",
    ),
    "asks.control_correctness": Message(
        "Does the bench recover a signal of known strength?",
        "A bancada recupera um sinal de força conhecida?",
    ),
    "asks.control_power": Message(
        "Does it measure that signal precisely enough?",
        "Ela mede esse sinal com precisão suficiente?",
    ),
    "asks.permutation_p": Message(
        "Does the score beat shuffled labels?", "O score supera rótulos embaralhados?"
    ),
    "asks.incremental_gain": Message(
        "Does it add to the amount and the frequency?",
        "Ele acrescenta algo ao valor e à frequência?",
    ),
    "asks.stability": Message(
        "Does it work on small and large amounts alike?",
        "Ele funciona igualmente em valores baixos e altos?",
    ),
    "asks.temporal": Message(
        "Does it work as well on the later cases?", "Ele funciona tão bem nos casos mais recentes?"
    ),
    "nature.deterministic": Message("deterministic", "determinística"),
    "nature.nearly_deterministic": Message("nearly deterministic", "quase determinística"),
    "nature.interval": Message("interval", "intervalo"),
    "nature.hypothesis_test": Message("hypothesis test", "teste de hipótese"),
    "nature.threshold_and_test": Message("threshold and test", "limiar e teste"),
    "natures_explained": Message(
        "The checks differ in nature and share one sample, so their nominal levels do not add up to an overall error rate, and none is claimed.",
        "As verificações têm naturezas diferentes e usam a mesma amostra; seus níveis nominais não se combinam em uma taxa de erro global, e nenhuma é alegada.",
    ),
    "measured_explained": Message(
        "The counts, AUROCs, intervals, p-values, gains and capture above were computed from this sample's cases. The same rows, settings and seed give the same figures. Costs and savings mix these measurements with the operator's assumptions below.",
        "As contagens, AUROCs, intervalos, valores-p, ganhos e capturas acima foram calculados com os casos desta amostra. As mesmas linhas, configurações e semente dão os mesmos números. Custos e economias combinam essas medidas com as premissas do operador, abaixo.",
    ),
    "assumption": Message("Assumption", "Premissa"),
    "as_given": Message("As given", "Como informada"),
    "if_false": Message("If it is false", "Se for falsa"),
    "assumption.auroc": Message(
        "The AUROC, a Mann-Whitney rank statistic, is a fair summary of how well a score ranks.",
        "A AUROC, estatística de postos de Mann-Whitney, resume bem a ordenação de um score.",
    ),
    "if_false.auroc": Message(
        "A good AUROC can sit beside a poor review queue when events are rare. Read the capture and the average precision too.",
        "Com eventos raros, uma boa AUROC pode conviver com uma fila de revisão ruim. Leia também a captura e a precisão média.",
    ),
    "assumption.bootstrap": Message(
        "A percentile bootstrap over groups covers the true value about 95% of the time.",
        "O bootstrap de percentis sobre grupos cobre o valor verdadeiro em cerca de 95% das vezes.",
    ),
    "assumption.influence": Message(
        "An interval made from each group's influence on a figure covers the true value about 95% of the time.",
        "O intervalo calculado pela influência de cada grupo sobre a medida cobre o valor verdadeiro em cerca de 95% das vezes.",
    ),
    "if_false.influence": Message(
        "With few groups that hold events and an AUROC near 1, the intervals run somewhat narrow.",
        "Com poucos grupos com eventos e AUROC próxima de 1, os intervalos ficam um pouco estreitos demais.",
    ),
    "if_false.bootstrap": Message(
        "The intervals are too narrow, and differences look surer than they are. The risk is greatest when few groups hold events.",
        "Os intervalos ficam estreitos demais, e as diferenças parecem mais certas do que são. O risco é maior quando poucos grupos têm eventos.",
    ),
    "assumption.shuffles": Message(
        "If the score were useless, a group's events could as well have fallen on another group.",
        "Se o score fosse inútil, os eventos de um grupo poderiam ter caído igualmente em outro.",
    ),
    "if_false.shuffles": Message(
        "The p-value is off, and a useless score may pass check 5.",
        "O valor-p fica distorcido, e um score inútil pode passar na verificação 5.",
    ),
    "assumption.control": Message(
        "A planted signal with normal noise stands in for a real score.",
        "Um sinal plantado com ruído normal faz as vezes de um score real.",
    ),
    "if_false.control": Message(
        "Check 4 overstates the precision. The score's own interval shows it.",
        "A verificação 4 exagera a precisão. O intervalo do próprio score revela isso.",
    ),
    "assumption.square_root": Message(
        "An interval narrows with the square root of the events.",
        "Um intervalo se estreita com a raiz quadrada dos eventos.",
    ),
    "if_false.square_root": Message(
        "The estimate of the data missing is too low or too high.",
        "A estimativa dos dados que faltam fica baixa ou alta demais.",
    ),
    "assumption.selection": Message(
        "The sample is free of selection bias: it is not just the cases that this score sent to review.",
        "A amostra não tem viés de seleção: não se limita aos casos que este score mandou para revisão.",
    ),
    "if_false.selection": Message(
        "Every figure is biased, the verdict may be wrong, and no check would notice.",
        "Todos os números ficam enviesados, o veredito pode estar errado, e nenhuma verificação perceberia.",
    ),
    "declared_by": Message(
        "Declared by {name}. This is a declaration, not a finding.",
        "Declarada por {name}. É declaração, não constatação.",
    ),
    "assumption.timing": Message(
        "Each score was recorded before its outcome was known.",
        "Cada score foi gravado antes de se conhecer o desfecho.",
    ),
    "if_false.timing": Message(
        "The performance is inflated. Check 2 catches only the plain cases.",
        "O desempenho fica inflado. A verificação 2 só pega os casos evidentes.",
    ),
    "timing_probed": Message(
        "Probed by check 2, from the mapped times",
        "Sondada na verificação 2, pelos horários mapeados",
    ),
    "not_verified": Message("Not verified", "Não verificada"),
    "assumption.labels": Message(
        "The outcomes are right, and have all arrived.",
        "Os desfechos estão corretos e já chegaram todos.",
    ),
    "if_false.labels": Message(
        "Late events count as non-events, which distorts the latest period and understates losses.",
        "Eventos tardios contam como não eventos, o que distorce o período mais recente e subestima as perdas.",
    ),
    "labels_immature": Message(
        "Not met: the month is provisional", "Não atendida: o mês é provisório"
    ),
    "assumption.groups": Message(
        "Cases of different groups are independent.",
        "Casos de grupos diferentes são independentes.",
    ),
    "if_false.groups": Message(
        "A ring that spans several groups makes the intervals too narrow.",
        "Uma quadrilha que abrange vários grupos estreita demais os intervalos.",
    ),
    "each_case_alone": Message("Each case is its own group", "Cada caso é um grupo"),
    "assumption.review_cost": Message("Cost of one review", "Custo de uma revisão"),
    "if_false.review_cost": Message(
        "The best cut-off and the saving both move.",
        "O melhor ponto de corte e a economia se deslocam.",
    ),
    "assumption.review_efficacy": Message(
        "Share of a flagged event's amount that a review saves",
        "Parcela do valor de um evento sinalizado que a revisão salva",
    ),
    "if_false.review_efficacy": Message(
        "Set too high, it inflates the saving and flags too many cases.",
        "Se alta demais, infla a economia e sinaliza casos em excesso.",
    ),
    "assumption.monthly_volume": Message("Cases scored in a month", "Casos pontuados por mês"),
    "if_false.monthly_volume": Message(
        "Costs, savings and the queue are off in the same proportion.",
        "Custos, economias e fila erram na mesma proporção.",
    ),
    "assumption.monthly_capacity": Message(
        "Reviews that the team can do in a month", "Revisões que a equipe faz por mês"
    ),
    "if_false.monthly_capacity": Message(
        "The queue overflows, or the team is underused.",
        "A fila transborda, ou a equipe fica ociosa.",
    ),
    "assumption.cutoff": Message("Cut-off in use", "Ponto de corte em uso"),
    "if_false.cutoff": Message(
        "The figures at that cut-off, and the lead time, do not describe production.",
        "Os números nesse corte e a antecedência não descrevem a produção.",
    ),
    "assumption.daily_cards": Message("Cards checked in a day", "Cartões verificados por dia"),
    "if_false.daily_cards": Message(
        "Card precision describes another team.", "A precisão por cartão descreve outra equipe."
    ),
    "assumption.false_negative_cost": Message(
        "Cost of a missed event", "Custo de um evento perdido"
    ),
    "if_false.false_negative_cost": Message(
        "Set too high, the least loss flags too many cases.",
        "Se alto demais, a menor perda sinaliza casos em excesso.",
    ),
    "assumption.false_positive_cost": Message("Cost of a false alarm", "Custo de um alarme falso"),
    "if_false.false_positive_cost": Message(
        "Set too high, the least loss flags too few cases.",
        "Se alto demais, a menor perda sinaliza poucos casos.",
    ),
    "assumption.true_positive_cost": Message(
        "Cost of a flagged event", "Custo de um evento sinalizado"
    ),
    "if_false.true_positive_cost": Message(
        "Set too high, the least loss flags too few cases.",
        "Se alto demais, a menor perda sinaliza poucos casos.",
    ),
    "assumption.true_negative_cost": Message(
        "Cost of a non-event let through", "Custo de um não evento liberado"
    ),
    "if_false.true_negative_cost": Message(
        "Set too high, the least loss flags too many cases.",
        "Se alto demais, a menor perda sinaliza casos em excesso.",
    ),
    "its_amount": Message("Its own amount", "O próprio valor"),
    "assumption.typical": Message(
        "Coming months resemble the sample.", "Os próximos meses se parecem com a amostra."
    ),
    "if_false.typical": Message(
        "The monthly projection does not hold.", "A projeção mensal não vale."
    ),
    "limit.selection": Message(
        "Selection bias cannot be detected, unless the sample keeps the declined cases with a blank outcome. If the score chose which cases got an outcome, this report can be favourable and wrong.",
        "O viés de seleção não pode ser detectado, salvo se a amostra mantiver os casos recusados com o desfecho em branco. Se o score escolheu quais casos tiveram desfecho, este laudo pode ser favorável e estar errado.",
    ),
    "limit.calibration": Message(
        "The verdict is on discrimination, not calibration: it tests the order of the scores, and not their values as probabilities.",
        "O veredito trata da discriminação, não da calibração: testa-se a ordem dos scores, e não seus valores como probabilidades.",
    ),
    "limit.projection": Message(
        "The projection to a month is linear. It carries over whatever was unusual in the sampled period.",
        "A projeção para um mês é linear. Ela leva consigo tudo o que houve de atípico no período amostrado.",
    ),
    "limit.adaptation": Message(
        "Fraud adapts to the cut-off. Once it is moved, the best cut-off may lie elsewhere.",
        "A fraude se adapta ao ponto de corte. Depois de uma mudança, o melhor corte pode passar a ser outro.",
    ),
    "limit.future": Message(
        "Nothing past the sampled period is measured.", "Nada é medido além do período amostrado."
    ),
    "limit.missing": Message(
        "“Data missing” is an order of magnitude, not a promise that so much data will settle the question.",
        "Os “dados que faltam” são uma ordem de grandeza, não a promessa de que essa quantidade resolverá a questão.",
    ),
    "guidance": Message(
        "This report supports outcomes analysis and ongoing monitoring as described in SR 11-7 and its successor, SR 26-2. It is evidence for a validator's judgement, and no statement about regulatory status.",
        "Este laudo apoia a análise de resultados e o monitoramento contínuo descritos na SR 11-7 e em sua sucessora, a SR 26-2. É evidência para o julgamento de quem valida, e nada atesta sobre situação regulatória.",
    ),
    "groups_from": Message("Groups from the column “{column}”", "Grupos da coluna “{column}”"),
}
