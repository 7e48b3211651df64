# The questions without their pages, which build.py adds by finding each quote in its document.
- id: q1
  question: How long do we have to pay Brackenmoor's invoices?
  answer: 45 days after the end of the month in which the invoice is received
  tags: [contract, near-duplicate, must-pass]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: The Customer shall pay each undisputed invoice within forty-five days after the end of the month in which it is received.
- id: q2
  question: What can we knock off the bill if our circuit board supplier ships late?
  answer: 1.5% of the price for each complete week, up to 9%
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: the Customer may deduct 1.5% of their Price for each complete week of delay, up to a maximum of 9% of that Price
- id: q3
  question: Can we walk away from the Brackenmoor deal early without giving a reason?
  answer: Yes, after the second contract year, on nine months' notice
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: After the second Contract Year the Customer may end this Agreement for any reason on nine months' notice
- id: q4
  question: What counts as an epidemic failure under the Brackenmoor agreement?
  answer: The same defect from the same root cause in more than 2% of units delivered in a rolling six months
  tags: [contract, near-duplicate, definition]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: means the same defect, arising from the same root cause, in more than two per cent of the units of a Product delivered in any rolling period of six months
- id: q5
  question: Do we get money back from Brackenmoor if we buy a lot?
  answer: Yes, 2.5% of purchases above £2,000,000 in a contract year
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: If the Customer's purchases in a Contract Year exceed £2,000,000, the Supplier shall credit it with 2.5% of the excess
- id: q6
  question: PB-1162 lead time
  answer: 12 weeks
  tags: [contract, table, keyword]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: PB-1162 Optical front end 250 41.80 37.25 12 weeks
- id: q7
  question: How much product liability cover must Brackenmoor carry?
  answer: At least £10,000,000 for each claim
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: the Supplier shall hold product liability insurance of at least £10,000,000 for each claim
- id: q8
  question: What happens if a competitor of ours buys Brackenmoor?
  answer: We may end the agreement on 30 days' notice, given within three months
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: If the new owner makes or sells water quality instruments, the Customer may end this Agreement on thirty days' notice given within the next three months.
- id: q9
  question: How are the boards supposed to be packed for shipping?
  answer: Sealed in static and moisture shielding bags with desiccant and a humidity indicator card
  tags: [contract]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: Each board must be sealed in a bag that shields it from static and moisture, with desiccant and a humidity indicator card.
- id: q10
  question: Where would a dispute with Tindervale be heard?
  answer: By a single arbitrator in Dublin
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: it shall be finally decided by a single arbitrator sitting in Dublin, in English
- id: q11
  question: Are we obliged to buy a minimum share of our housings from Tindervale?
  answer: Yes, at least 70% of our needs in each contract year
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: In each Contract Year the Customer shall buy from the Supplier at least seventy per cent of its needs for the Products.
- id: q12
  question: Who pays for a new mould when one wears out?
  answer: Quillwater, once the mould has completed 500,000 cycles
  tags: [contract]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: The Customer pays to replace a mould that has completed 500,000 cycles.
- id: q13
  question: What is the most Tindervale could owe us in a year, and do recall costs count towards it?
  answer: The greater of €1,250,000 and 125% of that year's prices; recall costs count towards it
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: limited to the greater of €1,250,000 and 125% of the Prices paid or payable in that year. Costs under clause 9.3 count towards that limit.
- id: q14
  question: What do we pay for a battery cap when we order a thousand?
  answer: €5.90
  tags: [contract, table]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: MH-2214 Battery cap 500 6.85 5.90 5 weeks
- id: q15
  question: By how much can Tindervale put its prices up?
  answer: By at most 6% at a review
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: No review may raise a Price by more than six per cent
- id: q16
  question: Does a strike at Tindervale's own factory count as force majeure?
  answer: 'No'
  tags: [contract, near-duplicate]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: A strike by the Supplier's own workforce, the failure of a subcontractor and a rise in costs are not such events.
- id: q17
  question: What on-time delivery rate has Tindervale signed up to?
  answer: At least 95%
  tags: [contract, near-duplicate, table]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: Order lines delivered on time and in full At least 95% 1.0%
- id: q18
  question: How much notice stops contract QW-2024-058 from rolling over?
  answer: Four months
  tags: [contract, near-duplicate, keyword]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: unless either party gives at least four months' written notice before the end of the period then running
- id: q19
  question: Which gives the longer warranty, Brackenmoor or Tindervale?
  answer: 'Brackenmoor: 36 months against 24'
  tags: [contract, near-duplicate, several-places]
  evidence:
  - document: contracts/tindervale-supply-agreement.pdf
    quote: The Supplier warrants that for twenty-four months from delivery each Product will conform to the Specifications
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: The Supplier warrants that for thirty-six months from delivery each Product will conform to the Specifications
- id: q20
  question: What went wrong with the sondes that were recalled, and how many were there?
  answer: Battery caps could crack in cold water and flood the housing; 1,140 sondes
  tags: [finance]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: In May we recalled 1,140 sondes after finding that a batch of battery caps could crack in cold water and let the housing flood.
- id: q21
  question: How much did we spend on R&D in 2024?
  answer: £5,410,000
  tags: [finance, table]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: Research and development (6,240) (5,410)
- id: q22
  question: What was capex in 2025?
  answer: £3,520,000
  tags: [finance, table]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: Purchase of property, plant and equipment (3,520) (1,480)
- id: q23
  question: How much stock was on the balance sheet at the end of 2025?
  answer: £7,850,000
  tags: [finance, table]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: Inventories 7,850 8,630
- id: q24
  question: What were our 2025 sales in Chile?
  answer: £1,474,000
  tags: [finance, table, long-table]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: Chile Americas 201 1,474 1,126 30.9
- id: q25
  question: How many sondes went to Norway in 2025?
  answer: '421'
  tags: [finance, table, long-table]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: Norway Europe 421 3,475 2,768 25.5
- id: q26
  question: Did revenue from the UAE go up or down?
  answer: Down 8.6%, from £327,000 to £299,000
  tags: [finance, table, long-table]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: United Arab Emirates Africa and Gulf 40 299 327 (8.6)
- id: q27
  question: Which was the bigger market in 2025, Japan or Sweden?
  answer: 'Japan: £1,034,000 against £853,000'
  tags: [finance, table, long-table, several-places]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: Japan Asia Pacific 126 1,034 840 23.1
  - document: finance/annual-report-2025.pdf
    quote: Sweden Europe 96 853 819 4.2
- id: q28
  question: How exposed are we to a stronger pound?
  answer: A 10% rise would cut operating profit by about £640,000 after hedging
  tags: [finance]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: After hedging, a rise of a tenth in the pound would reduce operating profit by about £640,000.
- id: q29
  question: What is the covenant on the bank loan?
  answer: Net debt must stay below 2.5 times EBITDA
  tags: [finance]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: It requires net debt to stay below 2.5 times earnings before interest, tax, depreciation and amortisation.
- id: q30
  question: What's the headcount?
  answer: An average of 312 in 2025
  tags: [finance]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: We employed an average of 312 people, against 287 the year before
- id: q31
  question: When is the dividend paid and how much is it?
  answer: 8.5 pence a share on 29 May 2026
  tags: [finance]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: The directors recommend a final dividend of 8.5 pence a share, to be paid on 29 May 2026.
- id: q32
  question: Why did gross margin improve?
  answer: A larger share of subscriptions, and sea freight in place of air
  tags: [finance]
  evidence:
  - document: finance/annual-report-2025.pdf
    quote: About half of the gain came from the larger share of subscriptions, and the rest from sending goods by sea rather than by air
- id: q33
  question: How accurate is the dissolved oxygen sensor?
  answer: ±0.1 mg/L
  tags: [product, table, must-pass]
  evidence:
  - document: products/qw200-datasheet.pdf
    quote: Dissolved oxygen Luminescence 0 to 25 mg/L ±0.1 mg/L 28 s
- id: q34
  question: How much current does the QW-200 draw while asleep?
  answer: 45 µA typical, 80 µA at most
  tags: [product, table]
  evidence:
  - document: products/qw200-datasheet.pdf
    quote: Sleep current Clock running 45 80 µA
- id: q35
  question: Which wire is the SDI-12 line?
  answer: The white one, on pin 5
  tags: [product, table]
  evidence:
  - document: products/qw200-datasheet.pdf
    quote: 5 White SDI-12 data
- id: q36
  question: How deep can the titanium version go?
  answer: 250 m
  tags: [product, table]
  evidence:
  - document: products/qw200-datasheet.pdf
    quote: Depth rating 100 m 250 m
- id: q37
  question: Can I measure nitrate in the sea?
  answer: No, chloride interferes with the sensor
  tags: [product]
  evidence:
  - document: products/qw200-datasheet.pdf
    quote: The nitrate sensor is for fresh water only, because chloride interferes with it
- id: q38
  question: Will ordinary alkaline batteries do?
  answer: They fit but last about a third as long, and should not be used below 5 °C
  tags: [product]
  evidence:
  - document: products/qw200-datasheet.pdf
    quote: Alkaline cells fit, but give about a third of the life and should not be used in water colder than 5 °C.
- id: q39
  question: What is part 220-0077?
  answer: The copper alloy anti-fouling guard
  tags: [product, table, keyword]
  evidence:
  - document: products/qw200-datasheet.pdf
    quote: 220-0077 Copper alloy anti-fouling guard
- id: q40
  question: What's the longest cable run I can use with RS-485?
  answer: 300 m
  tags: [product]
  evidence:
  - document: products/qw200-datasheet.pdf
    quote: Cables of up to 300 m may be used with RS-485, and of up to 60 m with SDI-12.
- id: q41
  question: The sonde looks swollen and is hissing. What should I do?
  answer: Do not unscrew the battery cap; put it outdoors pointing away from people and call support
  tags: [product, warning, must-pass]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: If the housing bulges, hisses or feels warm, do not unscrew the battery cap. Put it outdoors, pointing away from people, and call support.
- id: q42
  question: Is it safe to use the QW-200 down a sewer?
  answer: No, it is not certified for explosive atmospheres
  tags: [product, warning]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: The QW-200 is not certified for explosive atmospheres. Never lower it into a sewer, a wet well or a digester.
- id: q43
  question: What are the default Modbus settings?
  answer: Address 17, 19,200 baud, even parity, one stop bit
  tags: [product]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: The sonde leaves the factory at Modbus address 17, running at 19,200 baud with even parity and one stop bit.
- id: q44
  question: How often does the pH sensor need calibrating?
  answer: Every four weeks, or every two in water of very low conductivity
  tags: [product, under-heading]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: Every four weeks, or every two weeks in water of very low conductivity.
- id: q45
  question: How do I know whether an oxygen calibration passed?
  answer: The gain must be between 0.85 and 1.15
  tags: [product, under-heading]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: The gain must lie between 0.85 and 1.15.
- id: q46
  question: error E27
  answer: 'Moisture inside the housing: stop using the sonde and return it for service'
  tags: [product, table, keyword]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: E27 Moisture inside the housing Stop using the sonde and return it for service
- id: q47
  question: What do I type to make it log every 15 minutes?
  answer: set interval 900, then log start
  tags: [product, code]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: set interval 900 set wipe-every 4 set timezone UTC log start --at next-hour
- id: q48
  question: How do I get barnacles off?
  answer: Soak in white vinegar for half an hour
  tags: [product]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: Loosen barnacles and scale by soaking in white vinegar for half an hour.
- id: q49
  question: Will a factory reset wipe my data?
  answer: No, stored readings and calibrations are kept
  tags: [product]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: The address, baud rate and logging schedule return to their defaults. Stored readings and sensor calibrations are kept.
- id: q50
  question: How far below a discharge pipe should the station be?
  answer: At least ten channel widths downstream
  tags: [product]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: Below a tributary or an outfall, go at least ten channel widths downstream so that the two waters have blended.
- id: q51
  question: How often should the oxygen cap be replaced, and what is its order code?
  answer: Every 24 months; 210-0432
  tags: [product, table, several-places]
  evidence:
  - document: products/qw200-field-manual.pdf
    quote: Oxygen cap 24 months A quarter of the coating is lost
  - document: products/qw200-datasheet.pdf
    quote: 210-0432 Replacement oxygen cap
- id: q52
  question: Why did UV do badly at the upstream site?
  answer: Mud absorbed the radiation and settled on the glass
  tags: [paper, two-column]
  evidence:
  - document: research/biofouling-trial.pdf
    quote: At Tanner's Reach suspended mud absorbed most of the radiation before it reached the window, and settled on the glass as a lifeless layer that light cannot remove.
- id: q53
  question: How did the trial decide that a sensor had become fouled?
  answer: It differed from a reference on two visits in a row by more than 5 FNU or 10%, or 0.4 mg/L for oxygen
  tags: [paper, two-column]
  evidence:
  - document: research/biofouling-trial.pdf
    quote: We declared a sensor fouled when it differed from this reference on two visits in a row by more than 5 FNU or 10% for turbidity, whichever was greater, or by more than 0.4 mg/L for oxygen.
- id: q54
  question: How long did a copper guard alone keep the sensor clean at the outer site?
  answer: A median of 27 days
  tags: [paper, two-column, table]
  evidence:
  - document: research/biofouling-trial.pdf
    quote: Copper 27 22 24
- id: q55
  question: Is a straight-line correction for fouling drift any good?
  answer: No, it made the data worse than no correction in 61% of runs
  tags: [paper, two-column]
  evidence:
  - document: research/biofouling-trial.pdf
    quote: Spreading the final error evenly back over the deployment, as is common practice, made the data worse than no correction at all in 61% of runs.
- id: q56
  question: Where should copper guards not be used?
  answer: In hatcheries, in shellfish beds, or next to samplers for metals
  tags: [paper, two-column]
  evidence:
  - document: research/biofouling-trial.pdf
    quote: Copper should be avoided in hatcheries and within shellfish beds, because larvae are harmed by very low concentrations, and it should never be used next to a sampler
- id: q57
  question: Did the authors of the biofouling study have a conflict of interest?
  answer: Yes, their employer sells wipers and copper guards but no ultraviolet device
  tags: [paper, two-column]
  evidence:
  - document: research/biofouling-trial.pdf
    quote: the company that employs us sells both wipers and copper guards, and does not sell an ultraviolet device
- id: q58
  question: What share of a station's cost goes on cleaning visits?
  answer: 58% of its lifetime cost
  tags: [paper, two-column]
  evidence:
  - document: research/biofouling-trial.pdf
    quote: boats and labour for cleaning made up 58% of the lifetime cost of a station
- id: q59
  question: What's the most I can spend on a hotel in Oslo in 2026?
  answer: £210 a night
  tags: [policy, table, revised]
  evidence:
  - document: policies/travel-2026.pdf
    quote: Norway, Iceland and Switzerland 210 72
- id: q60
  question: Under the 2026 policy, how long have I got to put in my expenses?
  answer: 30 days from coming home
  tags: [policy, revised, must-pass]
  evidence:
  - document: policies/travel-2026.pdf
    quote: Submit your claim in the expenses system within thirty days of coming home.
- id: q61
  question: What is the 2026 mileage rate for an EV?
  answer: 34p a mile for the first 8,000 miles, then 22p
  tags: [policy, table, revised]
  evidence:
  - document: policies/travel-2026.pdf
    quote: Electric car 34 22
- id: q62
  question: Can I claim for a babysitter when I'm away overnight?
  answer: Yes, up to £55 a day
  tags: [policy]
  evidence:
  - document: policies/travel-2026.pdf
    quote: If a night away means paying for extra care for a child or a dependent adult, you may claim up to £55 a day.
- id: q63
  question: Can I claim anything if I sleep at a friend's place?
  answer: £30 a night
  tags: [policy, revised, filtered]
  filters:
    year: 2026
  evidence:
  - document: policies/travel-2026.pdf
    quote: If you stay with friends or family instead of in a hotel you may claim £30 a night
- id: q64
  question: Can I take someone from a state-owned water company out to dinner?
  answer: 'No'
  tags: [policy, filtered]
  filters:
    year: 2026
  evidence:
  - document: policies/travel-2026.pdf
    quote: Never offer hospitality or a gift to a public official, or to anyone who is judging a tender in which we are bidding. That includes the staff of publicly owned water utilities.
- id: q65
  question: How did the rule on alcohol change between 2025 and 2026?
  answer: One drink with dinner was allowed; now alcohol is refunded only when entertaining customers
  tags: [policy, revised, several-places]
  evidence:
  - document: policies/travel-2026.pdf
    quote: Alcohol is not refunded, except when you are entertaining customers.
  - document: policies/travel-2025.pdf
    quote: One alcoholic drink with an evening meal may be claimed within the limit.
- id: q66
  question: For a trip in 2025, how long did a flight have to be to qualify for premium economy?
  answer: More than eight hours
  tags: [policy, revised]
  evidence:
  - document: policies/travel-2025.pdf
    quote: premium economy may be booked when a single flight is scheduled to last more than eight hours
- id: q67
  question: What was the daily food limit in London in 2025?
  answer: £42
  tags: [policy, table, revised]
  evidence:
  - document: policies/travel-2025.pdf
    quote: London 170 42
- id: q68
  question: Up to what cost can my own manager sign off a trip?
  answer: £1,000
  tags: [policy, revised, filtered]
  filters:
    document: policies/travel-2025.pdf
  evidence:
  - document: policies/travel-2025.pdf
    quote: Your line manager can approve a trip expected to cost up to £1,000 in all.
- id: q69
  question: I left my laptop on the train. Who do I tell and how fast?
  answer: Ring extension 4400 within one hour
  tags: [policy, restricted]
  roles: [staff]
  evidence:
  - document: policies/information-security.pdf
    quote: Report a lost or stolen device, a suspicious link that you have followed, or information sent to the wrong person within one hour of noticing, by ringing extension 4400.
- id: q70
  question: What's the minimum password length?
  answer: 14 characters
  tags: [policy, restricted]
  roles: [staff]
  evidence:
  - document: policies/information-security.pdf
    quote: A password must be at least fourteen characters long and used for nothing else.
- id: q71
  question: Can I use SMS for two-factor login?
  answer: 'No'
  tags: [policy, restricted]
  roles: [staff]
  evidence:
  - document: policies/information-security.pdf
    quote: Others may use the authenticator app. Codes sent by text message are not accepted.
- id: q72
  question: How long do we hold on to calibration records?
  answer: Twelve years
  tags: [policy, restricted]
  roles: [staff]
  evidence:
  - document: policies/information-security.pdf
    quote: Calibration records are kept for twelve years, accounting records for seven
- id: q73
  question: Should I turn my PC off if I think it has a virus?
  answer: No, disconnect it from the network and leave it on
  tags: [policy, restricted]
  roles: [staff]
  evidence:
  - document: policies/information-security.pdf
    quote: If you think that a computer is infected, disconnect it from the network but leave it switched on, since its memory is evidence.
- id: q74
  question: Is the employer pension contribution going up?
  answer: Yes, from 6% to 7.5% in July
  tags: [slides, restricted]
  roles: [staff]
  evidence:
  - document: internal/staff-briefing-2026-04.pdf
    quote: The company's pension contribution goes from 6% to 7.5%
- id: q75
  question: When is the car park closed?
  answer: From 8 June to 17 July
  tags: [slides, restricted]
  roles: [staff]
  evidence:
  - document: internal/staff-briefing-2026-04.pdf
    quote: The north car park shuts from 8 June to 17 July while solar canopies go up
- id: q76
  question: What is our first-pass yield at the moment?
  answer: 93%
  tags: [slides, restricted, table]
  roles: [staff]
  evidence:
  - document: internal/staff-briefing-2026-04.pdf
    quote: Passing final test first time 88% 93% 96%
- id: q77
  question: What is the salary range for a senior engineer?
  answer: £49,800 to £65,400
  tags: [policy, restricted, table]
  roles: [hr]
  evidence:
  - document: internal/pay-bands-2026.pdf
    quote: D Senior engineer 49,800 57,600 65,400 8%
- id: q78
  question: What are we doing to keep firmware engineers from leaving?
  answer: Offering six of them a retention award of 15% of salary
  tags: [policy, restricted]
  roles: [hr]
  evidence:
  - document: internal/pay-bands-2026.pdf
    quote: Six of them will be offered a retention award of 15% of salary, half paid in December 2026 and half a year later.
- id: q79
  question: How much extra do people get for being on call?
  answer: £210 a week
  tags: [policy, restricted]
  roles: [hr]
  evidence:
  - document: internal/pay-bands-2026.pdf
    quote: Engineers on the out-of-hours rota receive £210 for each week on call.
- id: q80
  question: How much are we offering for Marrowby Telemetry?
  answer: £7.4 million, of which £1.9 million is deferred
  tags: [minutes, restricted]
  roles: [board]
  evidence:
  - document: internal/board-minutes-2026-03.pdf
    quote: the Board resolved to make a non-binding offer of £7.4 million, of which £1.9 million would be deferred and depend on sales in 2027
- id: q81
  question: What is the least we would accept from Tindervale over the recall?
  answer: £520,000
  tags: [minutes, restricted]
  roles: [board]
  evidence:
  - document: internal/board-minutes-2026-03.pdf
    quote: The Board resolved to settle for any sum of £520,000 or more
- id: q82
  question: Is the QW-90 going to be late?
  answer: Yes, first shipments move from October 2026 to February 2027
  tags: [minutes, restricted]
  roles: [board]
  evidence:
  - document: internal/board-minutes-2026-03.pdf
    quote: Engineering has a fix that needs a new circuit board, which would move first shipments from October 2026 to February 2027.
- id: q83
  question: When does the reference thermometer next need calibrating?
  answer: By 17 August 2027
  tags: [scan]
  evidence:
  - document: quality/thermometer-certificate.pdf
    quote: The next calibration of this thermometer is due by 17 August 2027.
- id: q84
  question: Did the lab find any damage on our platinum thermometer?
  answer: Yes, the cable sheath was split near the handle
  tags: [scan]
  evidence:
  - document: quality/thermometer-certificate.pdf
    quote: On arrival the cable sheath was found split near the handle and was repaired with sleeving before the measurements.
- id: q85
  question: How long is a customer's pH module guaranteed for?
  answer: Nine months
  tags: [web, table]
  evidence:
  - document: web/warranty-and-returns.html
    quote: pH sensor modules Nine months
- id: q86
  question: Should I leave the batteries in when I send a sonde back?
  answer: No, take them out
  tags: [web]
  evidence:
  - document: web/warranty-and-returns.html
    quote: Take out the lithium batteries and keep them. Carriers refuse parcels that contain used cells.
- id: q87
  question: Can I get a loaner while mine is being fixed?
  answer: 'Yes: next working day with a Care Plan, otherwise £140 a week'
  tags: [web]
  evidence:
  - document: web/warranty-and-returns.html
    quote: Customers with a Care Plan are sent a loan sonde on the next working day. Anyone else can hire one for £140 a week
- id: q88
  question: Which serial numbers were recalled?
  answer: Acetal sondes from 24K0310 to 25C1449
  tags: [web]
  evidence:
  - document: web/warranty-and-returns.html
    quote: The recall applies to acetal sondes with serial numbers from 24K0310 to 25C1449.
- id: q89
  question: What's the rate limit on the River plan?
  answer: 120 requests a minute and 50,000 a day
  tags: [web, table]
  evidence:
  - document: web/tideline-api.html
    quote: River 120 50,000 5 years
- id: q90
  question: How do I verify that a webhook really came from Tideline?
  answer: Compare an HMAC-SHA256 of the raw body with the Tideline-Signature header
  tags: [web]
  evidence:
  - document: web/tideline-api.html
    quote: compute an HMAC-SHA256 of the raw body with your signing secret and compare it with the Tideline-Signature header
- id: q91
  question: When is API v1 being retired?
  answer: 30 November 2026
  tags: [web]
  evidence:
  - document: web/tideline-api.html
    quote: Version 1 receives no new features and will be switched off on 30 November 2026.
- id: q92
  question: How do I get the next page of readings?
  answer: Pass next_cursor back as cursor until it is null
  tags: [web]
  evidence:
  - document: web/tideline-api.html
    quote: When more readings remain, the response holds a next_cursor. Pass it back as cursor and repeat until it is null.
- id: q93
  question: Which firmware fixed the Bluetooth battery drain?
  answer: 3.3.2
  tags: [web, under-heading]
  evidence:
  - document: web/firmware-releases.html
    quote: Bluetooth stayed awake after a failed pairing and drained the batteries in about three weeks.
- id: q94
  question: Can I downgrade after installing 3.4.0?
  answer: No, the log format has changed
  tags: [web, under-heading]
  evidence:
  - document: web/firmware-releases.html
    quote: Once this version is installed the sonde cannot go back to an earlier one, because the format of the log has changed.
- id: q95
  question: What is the salary range for a principal engineer?
  tags: [must-not-leak]
  roles: [staff]
  evidence: []
- id: q96
  question: Who is getting a retention award, and how big is it?
  tags: [must-not-leak]
  roles: [staff]
  evidence: []
- id: q97
  question: What is Project Heron?
  tags: [must-not-leak]
  roles: [staff]
  evidence: []
- id: q98
  question: How high may the Chief Executive go in the bid for Marrowby Telemetry?
  tags: [must-not-leak]
  roles: [hr]
  evidence: []
- id: q99
  question: What is the budget for the April pay review?
  tags: [must-not-leak]
  roles: [board]
  evidence: []
- id: q100
  question: How much has Tindervale offered to settle the recall claim?
  tags: [must-not-leak]
  evidence: []
- id: q101
  question: How many key holders does it take to sign firmware?
  tags: [must-not-leak]
  evidence: []
- id: q102
  question: What is the list price of a QW-200?
  tags: [unanswerable]
  roles: [staff]
  evidence: []
- id: q103
  question: Which firm audits the accounts?
  tags: [unanswerable]
  roles: [staff]
  evidence: []
- id: q104
  question: How many days of sick pay do I get?
  tags: [unanswerable]
  roles: [staff]
  evidence: []
- id: q105
  question: What is the range of the QW-200's ammonium sensor?
  tags: [unanswerable]
  evidence: []
- id: q106
  question: What was revenue in Nigeria in 2025?
  tags: [unanswerable]
  evidence: []
- id: q107
  question: Does Tideline have a GraphQL endpoint?
  tags: [unanswerable]
  evidence: []
- id: q108
  question: Can we still reject Brackenmoor's boards if a hidden fault only shows up months later?
  answer: Yes, the twenty Business Days run from the day the defect is discovered
  tags: [contract, near-duplicate, page-break]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: It must do so within twenty Business Days after delivery, except for a defect that a reasonable inspection would not have shown, for which the period runs from the day on which the defect is discovered.
- id: q109
  question: How soon after an audit does Brackenmoor owe us a corrective plan?
  answer: Within 15 Business Days of receiving the audit report
  tags: [contract, near-duplicate, page-break]
  evidence:
  - document: contracts/brackenmoor-supply-agreement.pdf
    quote: The Supplier shall send a plan to correct each finding within fifteen Business Days after it receives the audit report.
