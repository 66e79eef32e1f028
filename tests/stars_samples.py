"""Hands written as PokerStars writes them, made for these tests."""

HEADER = (
    "PokerStars Hand #{number}:  7 Card Stud{game} Limit ($0.50/$1 USD) - 2020/01/02 3:04:05 ET"
)

# The short stack wins the main pot, and the owner the side pot.
SIDE_POT = (
    HEADER.format(number=101, game="")
    + """
Table 'Vesta' 8-max
Seat 1: [ann] (x) ($1.60 in chips)
Seat 2: idle ($9 in chips) is sitting out
Seat 4: Zoë: 2 ($1,020.50 in chips)
Seat 7: Zoë ($20 in chips)
[ann] (x): posts the ante $0.10
Zoë: 2: posts the ante $0.10
Zoë: posts the ante $0.10
*** 3rd STREET ***
Dealt to [ann] (x) [Qs]
Dealt to Zoë: 2 [Kh Kd 9c]
Dealt to Zoë [3d]
Zoë: brings in for $0.20
[ann] (x): raises $0.30 to $0.50
Zoë said, "Zoë: folds"
Zoë: 2: calls $0.50
Zoë: calls $0.30
*** 4th STREET ***
Dealt to [ann] (x) [Qs] [Qd]
Dealt to Zoë: 2 [Kh Kd 9c] [4h]
Dealt to Zoë [3d] [7s]
Pair on board - a double bet is allowed
[ann] (x): bets $1 and is all-in
Zoë: 2: calls $1
newcomer joins the table at seat #3
Zoë: calls $1
*** 5th STREET ***
Dealt to [ann] (x) [Qs Qd] [2c]
Dealt to Zoë: 2 [Kh Kd 9c 4h] [5s]
Dealt to Zoë [3d 7s] [8d]
Zoë: 2: bets $1
Zoë: calls $1
*** 6th STREET ***
Dealt to [ann] (x) [Qs Qd 2c] [6c]
Dealt to Zoë: 2 [Kh Kd 9c 4h 5s] [Jh]
Dealt to Zoë [3d 7s 8d] [Tc]
Zoë: 2: checks
Zoë: checks
*** RIVER ***
Dealt to Zoë: 2 [Kh Kd 9c 4h 5s Jh] [2h]
Zoë: 2: checks
Zoë: checks
*** SHOW DOWN ***
Zoë: 2: shows [Kh Kd 9c 4h 5s Jh 2h] (a pair of Kings)
Zoë: mucks hand
Zoë: 2 collected $1.95 from side pot
[ann] (x): shows [Qh 3c Qs Qd 2c 6c 9s] (three of a kind, Queens)
[ann] (x) collected $4.60 from main pot
*** SUMMARY ***
Total pot $6.80 Main pot $4.60. Side pot $1.95. | Rake $0.25
Seat 1: [ann] (x) showed [Qh 3c Qs Qd 2c 6c 9s] and won ($4.60) with three of a kind, Queens
Seat 4: Zoë: 2 showed [Kh Kd 9c 4h 5s Jh 2h] and won ($1.95) with a pair of Kings
Seat 7: Zoë mucked [3h 4s 3d 7s 8d Tc Ad]
"""
)

# The low card completes at once, so the text never gives the bring-in.
STEAL = (
    HEADER.format(number=102, game=" Hi/Lo")
    + """
Table 'Vesta' 8-max
Seat 4: Zoë: 2 ($10 in chips)
Seat 7: Zoë ($20 in chips)
Zoë: 2: posts the ante $0.10
Zoë: posts the ante $0.10
*** 3rd STREET ***
Dealt to Zoë: 2 [Ah 3h 2h]
Dealt to Zoë [Jd]
Zoë: 2: bets $0.50
Zoë has timed out
Zoë: folds
Uncalled bet ($0.50) returned to Zoë: 2
Zoë: 2 collected $0.20 from pot
Zoë: 2: doesn't show hand
*** SUMMARY ***
Total pot $0.20 | Rake $0
Seat 4: Zoë: 2 collected ($0.20)
Seat 7: Zoë folded on the 3rd Street (didn't bet)
"""
)

HOLDEM = """PokerStars Game #103:  HORSE (Hold'em Limit, $1/$2 USD) - 2020/01/02 3:04:05 ET
Table 'Vesta' 8-max Seat #1 is the button
*** HOLE CARDS ***
*** SUMMARY ***
"""
