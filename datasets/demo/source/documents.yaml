# Each PDF: the Markdown it is set from, its design in typeset.py, and the values that its template takes.
contracts/brackenmoor-supply-agreement.pdf:
  source: supply-agreement.md
  design: contract
  header: Manufacturing and Supply Agreement QW-2024-031
  values:
    supplier: Brackenmoor Circuits Limited
    number: QW-2024-031
    date: 14 February 2024
    start: 1 March 2024
    address: Unit 9, Furnace Lane, Brackenmoor
    facility: Furnace Lane, Brackenmoor
    goods: assembled and tested printed circuit boards
    holidays: England
    tooling: solder stencils, test fixtures and programming jigs
    epidemic: two per cent
    term: four years
    renewal_notice: six months'
    exclusivity: The Customer is free to buy the same or similar goods from anyone else, and gives no promise of any volume beyond the binding part of a Forecast.
    binding: three months
    buffer: six weeks
    incoterm: to the Customer's goods inward dock at Eastwold, carriage and duty paid
    late_rate: 1.5%
    late_cap: 9%
    packaging: Each board must be sealed in a bag that shields it from static and moisture, with desiccant and a humidity indicator card.
    inspection: twenty Business Days
    currency: pounds sterling
    price_freeze: eighteen months
    cost_driver: semiconductors or laminate
    price_cap: four per cent
    payment: forty-five days
    interest: three per cent
    rebate: If the Customer's purchases in a Contract Year exceed £2,000,000, the Supplier shall credit it with 2.5% of the excess within thirty days after the end of that year.
    records: ten years
    audits: twice in each Contract Year
    upkeep: The Supplier shall verify each test fixture against a known good board at the start of every shift, and shall replace worn probes and stencils at its own cost.
    warranty: thirty-six months
    secrecy: five years
    cap: £3,000,000
    cap_share: 150%
    cap_recall: do not count towards
    insurance: £10,000,000
    force: sixty days
    cure: thirty days
    convenience: After the second Contract Year the Customer may end this Agreement for any reason on nine months' notice, with no charge beyond what clause 14.4 requires.
    forum: either party may bring proceedings in the courts of England, which have exclusive jurisdiction.
    law: England and Wales
    on_time: At least 97%
    ppm: Under 400 in a million
    products: |-
      | PB-1104 | Sonde main board | 100 | 86.40 | 78.90 | 10 weeks |
      | PB-1120 | Power and battery board | 100 | 23.15 | 20.70 | 8 weeks |
      | PB-1162 | Optical front end | 250 | 41.80 | 37.25 | 12 weeks |
      | PB-1175 | Electrode amplifier | 250 | 17.60 | 15.95 | 8 weeks |
      | PB-1190 | Wiper motor driver | 250 | 12.35 | 10.80 | 6 weeks |
      | PB-1233 | Bluetooth module carrier | 500 | 9.90 | 8.75 | 14 weeks |
contracts/tindervale-supply-agreement.pdf:
  source: supply-agreement.md
  design: contract
  header: Manufacturing and Supply Agreement QW-2024-058
  values:
    supplier: Tindervale Mouldings Limited
    number: QW-2024-058
    date: 20 June 2024
    start: 1 August 2024
    address: 2 Kiln Road, Tindervale
    facility: Kiln Road, Tindervale
    goods: moulded and machined plastic housings
    holidays: Ireland
    tooling: injection moulds, inserts and gauges
    epidemic: three and a half per cent
    term: three years
    renewal_notice: four months'
    exclusivity: In each Contract Year the Customer shall buy from the Supplier at least seventy per cent of its needs for the Products. That duty is suspended in any quarter that follows one in which a target in Schedule 2 was missed.
    binding: two months
    buffer: four weeks
    incoterm: to the Customer's carrier at the Facility, loaded and cleared for export
    late_rate: 1%
    late_cap: 5%
    packaging: Threads and sealing faces must be protected by caps, and parts must be packed in divided trays so that they cannot touch.
    inspection: ten Business Days
    currency: euros
    price_freeze: twelve months
    cost_driver: resin or electricity
    price_cap: six per cent
    payment: thirty days
    interest: two per cent
    rebate: No rebate is payable. The Supplier shall instead pass on half of any saving that comes from shorter cycle times or from less scrap.
    records: seven years
    audits: once in each Contract Year
    upkeep: The Supplier shall strip, clean and inspect each mould after every 20,000 cycles at its own cost. The Customer pays to replace a mould that has completed 500,000 cycles.
    warranty: twenty-four months
    secrecy: three years
    cap: €1,250,000
    cap_share: 125%
    cap_recall: count towards
    insurance: €5,000,000
    force: ninety days
    cure: forty-five days
    convenience: Neither party may end this Agreement without cause during the initial term.
    forum: it shall be finally decided by a single arbitrator sitting in Dublin, in English.
    law: Ireland
    on_time: At least 95%
    ppm: Under 1,500 in a million
    products: |-
      | MH-2201 | Main housing tube | 200 | 31.20 | 27.60 | 7 weeks |
      | MH-2214 | Battery cap | 500 | 6.85 | 5.90 | 5 weeks |
      | MH-2230 | Sensor bulkhead | 200 | 44.50 | 39.10 | 9 weeks |
      | MH-2246 | Sensor guard | 250 | 11.40 | 9.95 | 5 weeks |
      | MH-2252 | Calibration cup | 500 | 4.30 | 3.65 | 4 weeks |
      | MH-2268 | Port blanking plug | 500 | 1.15 | 0.92 | 4 weeks |
policies/travel-2025.pdf:
  source: travel-policy.md
  design: policy
  header: Travel and Expenses Policy
  values:
    year: 2025
    standing: It replaces all earlier guidance.
    approval: £1,000
    ahead: ten days
    rail: four hours
    premium: eight hours
    car: 42
    electric: 30
    friends: £25
    alcohol: One alcoholic drink with an evening meal may be claimed within the limit.
    entertaining: £60
    carers: ""
    deadline: sixty days
    receipt: £10
    limits: |-
      | London | 170 | 42 |
      | Rest of the United Kingdom | 110 | 35 |
      | Norway, Iceland and Switzerland | 185 | 65 |
      | Rest of Europe | 140 | 48 |
      | United States and Canada | 200 | 60 |
      | Everywhere else | 150 | 45 |
policies/travel-2026.pdf: &travel
  source: travel-policy.md
  design: policy
  header: Travel and Expenses Policy
  values: &travel_values
    year: 2026
    standing: It replaces the 2025 edition, which still governs earlier journeys.
    approval: £1,500
    ahead: fourteen days
    rail: five hours
    premium: seven hours
    car: 45
    electric: 34
    friends: £30
    alcohol: Alcohol is not refunded, except when you are entertaining customers.
    entertaining: £70
    carers: If a night away means paying for extra care for a child or a dependent adult, you may claim up to £55 a day.
    deadline: thirty days
    receipt: £15
    limits: |-
      | London | 195 | 46 |
      | Rest of the United Kingdom | 125 | 38 |
      | Norway, Iceland and Switzerland | 210 | 72 |
      | Rest of Europe | 155 | 52 |
      | United States and Canada | 230 | 68 |
      | Everywhere else | 160 | 50 |
# A later version of the same file, kept outside docs/ for trying a sync and stale labels.
../tutorial/revised/travel-2026.pdf:
  <<: *travel
  values:
    <<: *travel_values
    standing: Amended in July. It replaces the 2025 edition, which still governs earlier journeys.
    electric: 37
    friends: £40
    deadline: twenty-one days
policies/information-security.pdf: {source: security-standard.md, design: policy, header: Information Security Standard}
products/qw200-datasheet.pdf: {source: datasheet.md, design: datasheet, header: QW-200 Multiparameter Sonde}
products/qw200-field-manual.pdf: {source: field-manual.md, design: manual, header: QW-200 Field Manual}
finance/annual-report-2025.pdf: {source: annual-report.md, design: report, header: Quillwater Instruments Annual Report 2025}
research/biofouling-trial.pdf: {source: fouling-paper.md, design: paper, header: Quillwater technical paper 14}
internal/pay-bands-2026.pdf: {source: pay-bands.md, design: policy, header: Pay Bands and Review Guidance}
internal/board-minutes-2026-03.pdf: {source: board-minutes.md, design: minutes, header: Minutes of the Board}
internal/staff-briefing-2026-04.pdf: {source: staff-briefing.md, design: slides, header: Spring Staff Briefing}
quality/thermometer-certificate.pdf: {source: calibration-certificate.md, design: minutes, header: "", scanned: true}
