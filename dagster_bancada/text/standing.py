"""The headline and the next step of each concern in a month's standing."""

from .message import Message

MESSAGES = {
    "concern.degradation": Message("The score has decayed", "O score se degradou"),
    "concern_step.degradation": Message(
        "Look for a change in the score's inputs or in the fraud itself, review the cut-off, and plan a retraining.",
        "Procure mudanças nas variáveis do score ou na própria fraude, reveja o ponto de corte e planeje um retreino.",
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
    "concern.failed_test": Message(
        "A falsification test failed", "Um teste de falsificação falhou"
    ),
    "concern_step.failed_test": Message(
        "Settle what the failed test found before you rely on this result.",
        "Esclareça o que o teste reprovado encontrou antes de confiar neste resultado.",
    ),
    "concern.score_shift": Message("The scores have shifted", "Os scores se deslocaram"),
    "concern_step.score_shift": Message(
        "Check the feed and the score's inputs, and whether the cut-off still suits the scores.",
        "Confira a carga e as variáveis do score, e se o ponto de corte ainda serve para estes scores.",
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
}
