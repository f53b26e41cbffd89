"""The headline, the meaning and the next step of each concern in a month's standing."""

from .message import Message

MESSAGES = {
    "concern.degradation": Message("The score has decayed", "O score se degradou"),
    "concern_step.degradation": Message(
        "Look for a change in the score's inputs or in the fraud itself, add other controls meanwhile, and plan a retraining.",
        "Procure mudanças nas variáveis do score ou na própria fraude, reforce outros controles enquanto isso e planeje um retreino.",
    ),
    "concern.unrecovered": Message(
        "Not yet shown to have recovered", "Recuperação ainda não demonstrada"
    ),
    "concern_step.unrecovered": Message(
        "Keep the measures taken for the degradation until the score is shown to be back, or record a decision to accept the lower level.",
        "Mantenha as medidas tomadas para a degradação até que o score mostre ter voltado, ou registre a decisão de aceitar o nível mais baixo.",
    ),
    "concern.blind": Message("The month could not be measured", "O mês não pôde ser medido"),
    "concern_step.blind": Message(
        "Do not take this month as healthy. Mend the data and run the month again or, if it is only thin, lengthen the window.",
        "Não considere este mês saudável. Corrija os dados e repita o mês ou, se ele for apenas pequeno, aumente a janela.",
    ),
    "concern.segment_blind": Message(
        "The score has gone blind in one segment", "O score ficou cego em um segmento"
    ),
    "concern_step.segment_blind": Message(
        "Check the score's inputs in the segment named, and add other controls there meanwhile.",
        "Confira as variáveis do score no segmento indicado e reforce ali outros controles enquanto isso.",
    ),
    "meaning.segment_blind": Message(
        "In one segment it has lost at least half of its lead over a random score.",
        "Em um segmento, ele perdeu ao menos metade da vantagem sobre um score aleatório.",
    ),
    "concern.cutoff_shift": Message(
        "The cut-off no longer does what it did", "O ponto de corte já não faz o que fazia"
    ),
    "concern_step.cutoff_shift": Message(
        "Check whether the score's scale has changed, and review the cut-off that production uses.",
        "Confira se a escala do score mudou e reveja o ponto de corte usado em produção.",
    ),
    "meaning.cutoff_shift": Message(
        "It flags or catches a clearly different share than in the reference.",
        "Ele sinaliza ou pega uma parcela claramente diferente da que tinha na referência.",
    ),
    "concern.failed_test": Message(
        "A falsification test failed", "Um teste de falsificação falhou"
    ),
    "concern_step.failed_test": Message(
        "Settle what the failed test found before you rely on this result.",
        "Esclareça o que o teste reprovado encontrou antes de confiar neste resultado.",
    ),
    "concern.score_shift": Message("The scores have shifted", "Os scores se deslocaram"),
    "concern_step.score_shift": Message(
        "Check the feed and the score's inputs, and how many cases are being flagged.",
        "Confira a carga e as variáveis do score, e quantos casos estão sendo sinalizados.",
    ),
    "concern.provisional": Message("Provisional", "Provisório"),
    "concern_step.provisional": Message(
        "Wait for the labels to mature before you rely on this month.",
        "Aguarde a maturação dos rótulos antes de confiar neste mês.",
    ),
    "concern.awaiting_verdict": Message("No verdict yet", "Ainda sem veredito"),
    "concern_step.awaiting_verdict": Message(
        "Wait for the month's verdict.", "Aguarde o veredito do mês."
    ),
    "meaning.degradation": Message(
        "It separates events clearly worse than it did before.",
        "Ele separa os eventos claramente pior do que antes.",
    ),
    "meaning.unrecovered": Message(
        "The score decayed in an earlier month, and nothing yet shows that it is back at its level.",
        "O score se degradou em um mês anterior, e nada mostra ainda que voltou ao seu nível.",
    ),
    "meaning.blind": Message(
        "Nothing here shows that the score held up this month.",
        "Nada aqui mostra que o score se manteve neste mês.",
    ),
    "meaning.failed_test": Message(
        "The score's performance may be worth less than it seems: {tests}.",
        "O desempenho do score pode valer menos do que parece: {tests}.",
    ),
    "meaning.score_shift": Message(
        "The month's scores are unlike the reference's. That is a notice, not a verdict.",
        "Os scores do mês diferem dos da referência. É um aviso, não um veredito.",
    ),
    "meaning.provisional": Message(
        "The month's labels had not matured, so the result may change, and it raises no alert.",
        "Os rótulos do mês ainda não tinham maturado; o resultado pode mudar e não dispara alertas.",
    ),
}
