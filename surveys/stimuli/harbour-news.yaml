# Illustrations: the town and its stories are made up, so nobody knows an answer beforehand.
# No answer is in a title or in the opening that the results page shows, so a story has to be opened.
topics:
  - id: ferry
    question: Why was the winter ferry to Gull Island cancelled?
    options: [Too few passengers, Silt in the channel, A shortage of crew, The price of fuel]
  - id: oysters
    question: What turned out to be harming the oysters in the estuary?
    options: [Sewage from the town, Warmer water, Copper from old boat paint, An invasive snail]
  - id: library
    question: Where did most of the money for the new library come from?
    options: [The sale of a car park, A lottery grant, A rise in council tax, A public appeal]
  - id: flooding
    question: Which defence against flooding did the council finally choose?
    options: [A higher sea wall, A tidal barrier, Pumping stations, A restored salt marsh]
  - id: turbines
    question: What must the wind farm do to protect seabirds?
    options: [Paint one blade black, Stop at dawn and dusk in May, Move further out to sea, Build new nesting sites]
  - id: meals
    question: Which change did most to cut food waste in the town's schools?
    options: [Smaller plates, A new menu, Playtime before lunch, Ordering in advance]
  - id: bridge
    question: What caused the cracks in Mill Bridge?
    options: [Heavy lorries, A leaking water main, Frost, A collision with a barge]
  - id: bees
    question: How did the orchards bring their wild bees back?
    options: [By banning sprays, By planting lavender, By hiring hives, By leaving banks of bare soil]
  - id: wreck
    question: What cargo was the ship wrecked off Lantern Point carrying?
    options: [Roof slates, Wine, Silver coins, Wool]
  - id: clinic
    question: What brought down the number of missed appointments at the health centre?
    options: [Text reminders, Fines, A new bus timetable, Weekend opening]
documents:
  - title: Island ferry adds summer sailings
    text: >-
      The ferry from Saltwick Harbour to Gull Island will make two more crossings a day in July and August, after a
      record season in which it carried 41,000 passengers.

      The operator has hired three more crew, and says that fares will stay the same despite the price of fuel. Bicycles
      will travel free on the first sailing of the day.
  - title: Oyster harvest falls for a third year
    text: >-
      Growers in the estuary landed half as many oysters this autumn as they did four years ago, and say that young
      shellfish are dying within weeks of being laid.

      Some blame sewage from the town, and others the warmer water of recent summers. The harbour board has asked a
      marine laboratory to take samples over the winter.
  - title: New library opens on the quay
    text: >-
      More than two thousand people visited the new library on its first day, queuing along the quay to see the reading
      room in the old net loft.

      The building holds 30,000 books, a children's floor and six study rooms. It replaces the library in School Lane,
      which closed when its roof was found to be unsafe.
  - title: Spring tide floods forty homes
    text: >-
      Water came over the sea wall on Tuesday night, when a spring tide met an easterly gale. Forty homes and a dozen
      shops in the lower town were flooded.

      It was the third flood in five years. Residents have called for a higher wall, and the council has promised to
      study every kind of defence before the summer.
  - title: Plans lodged for offshore wind farm
    text: >-
      An energy cooperative has applied to build twelve wind turbines five miles beyond Lantern Point, enough to supply
      every home in the district twice over.

      Maintenance boats would be based in the harbour, bringing about twenty jobs. Fishing crews and bird watchers have
      both asked for more detail.
  - title: Schools throw away a third of their meals
    text: >-
      Pupils who weighed the bins at the town's four primary schools found that a third of the food served at lunch was
      thrown away, with vegetables the most wasted.

      Each school has agreed to try a different remedy for a term, and to compare the results in the spring. The waste
      costs about £18,000 a year.
  - title: Mill Bridge closed after cracks appear
    text: >-
      Mill Bridge was closed to traffic on Friday after a walker noticed cracks in its northern arch. Drivers face a
      detour of six miles by the bypass.

      People living nearby have long complained about heavy lorries on the bridge, which was built in 1824. Engineers
      will begin their inspection next week.
  - title: Poor apple crop blamed on lack of bees
    text: >-
      The orchards above the town had plenty of blossom this year but set little fruit. A count in April found a fifth
      as many wild bees as ten years ago.

      Growers hired honey bee hives at short notice, but honey bees seldom fly in cold weather, and the spring was the
      coldest for years.
  - title: Storm uncovers a shipwreck
    text: >-
      The ribs of a wooden ship have appeared in the sand off Lantern Point, after last week's storm stripped two metres
      from the beach at low water.

      Local legend tells of a ship lost there with a cargo of silver coins. The coastguard has asked treasure hunters to
      stay away, since the tide comes in quickly.
  - title: One appointment in eight is missed
    text: >-
      Patients missed 4,200 appointments at the health centre last year, the equivalent of one doctor's entire working
      time, according to its annual report.

      The practice has ruled out fines. It will start sending text reminders, and is asking patients what keeps them
      from coming.
  - title: Islanders face a winter without their boat
    text: >-
      Gull Island's ninety residents have been told that the ferry will not run from November to March. A small launch
      will bring post and groceries twice a week.

      The operator denied that the service was cancelled for lack of passengers. Silt has made the channel so shallow
      that the ferry could only cross at high tide, which on most winter days falls outside the hours of daylight.
  - title: Estuary water passes sewage tests
    text: >-
      Water in the estuary has met the top standard for bathing and shellfish at every test since the new treatment
      works opened, the water company says.

      The results appear to rule out sewage as the cause of the oyster deaths. Water temperatures were also within the
      range that oysters tolerate.
  - title: Library appeal passes its target
    text: >-
      A public appeal for the new library has raised £60,000, with the help of a sponsored swim across the harbour and an
      auction of paintings by local artists.

      The money will furnish the children's floor. The organisers said that it was a small part of the total cost, but
      showed how much the town wanted the library.
  - title: Four flood defences go on show
    text: >-
      Models of four flood defence schemes are on show at the town hall until Saturday, and the council wants residents
      to say which of them they prefer.

      They are a higher sea wall, a tidal barrier, two pumping stations and a restored salt marsh. The barrier would cost
      the most, and the wall would block the view from the quay.
  - title: Bird group objects to turbines
    text: >-
      The county's bird society has objected to the proposed wind farm, which lies between the tern colony on Gull Island
      and the waters where the seabirds feed.

      It wants the turbines moved further out to sea, or one blade of each painted black. The developer says that deeper
      water would double the cost.
  - title: New school menu gets mixed marks
    text: >-
      Fish pie and lentil curry have joined the lunch menu at Harbour Primary School, in an effort to serve food that
      children will finish rather than throw away.

      Waste fell in the first fortnight, then crept back. The cook says that many children leave their meals because they
      are in a hurry to get outside.
  - title: Lorry ban proposed for the town centre
    text: >-
      Lorries over seven tonnes could be banned from the town centre and Mill Bridge, under a plan to cut noise and make
      the narrow streets safer for cycling.

      Shopkeepers fear that deliveries will cost more. The council says the plan was drawn up before the bridge cracked,
      and has nothing to do with the damage.
  - title: Gardeners urged to plant for bees
    text: >-
      The allotment society is giving away five hundred lavender plants and packets of wild flower seed, to feed bees and
      butterflies through the summer.

      It is also asking members to use fewer sprays. The plants can be collected from the library on Saturday morning.
  - title: Timbers date the Lantern Point wreck
    text: >-
      Tree rings show that the ship found on the beach was built from oak felled in about 1790. She was some twenty
      metres long, and had been repaired many times.

      Coastal traders of that size carried wool, wine, coal and building materials. The archaeologists hope to reach her
      hold at the next very low tide.
  - title: Text reminders make little difference
    text: >-
      Six months of text reminders have barely changed the number of missed appointments at the health centre, which
      still stands at about eighty a week.

      A survey found that few patients had forgotten. Most of those who missed an appointment lived in the villages, and
      did not have a car.
  - title: Harbour dredger sold for scrap
    text: >-
      The harbour's only dredger has been sold after sixty years of service. The harbour board said that repairs to its
      engine would have cost more than the vessel was worth.

      A dredger will be hired when money allows. Fishing crews and the ferry operator have warned that the channels need
      clearing every year.
  - title: Laboratory traces shellfish deaths
    text: >-
      Scientists say they have solved the mystery of the estuary's dying oysters, after testing mud and water from thirty
      places between Mill Bridge and the sea.

      The mud beside a disused boatyard is full of copper, from paint scraped off hulls over many decades. Storms have
      begun to wash it over the oyster beds, where it kills the young. The mud will be removed next year.
  - title: Auditors approve the quay project's accounts
    text: >-
      The new library was finished on time and slightly under its budget of £2.4 million, according to accounts presented
      to the council on Monday evening.

      Selling the Station Road car park provided £1.7 million. A lottery grant added £500,000, and the rest came from
      reserves and donations. Council tax did not rise.
  - title: Council settles on its coastal scheme
    text: >-
      After two years of argument and a debate lasting five hours, councillors have voted by eleven to four on how to
      protect the lower town from flooding.

      They chose to breach the old bank at East Meadows and restore the salt marsh, which will absorb the highest tides.
      It costs a third as much as a tidal barrier. The sea wall will be repaired, but not raised.
  - title: Wind farm approved, with conditions
    text: >-
      The planning inspector has approved the twelve turbines off Lantern Point, after an inquiry that heard from fishing
      crews, residents and wildlife groups.

      To protect seabirds, the turbines must stop for two hours at dawn and at dusk throughout May, when terns cross the
      site in their greatest numbers. The inspector was not persuaded that painting the blades would be enough.
  - title: Results are in from the lunch experiment
    text: >-
      The four primary schools have weighed their bins again, after a term in which each tried its own way of getting
      pupils to eat more of their meals.

      Smaller plates cut food waste by a tenth, and ordering in advance by a little more. A new menu made no lasting
      difference. Moving playtime to before lunch cut waste by nearly half, and all four schools will now do it.
  - title: Engineers report on the damaged arch
    text: >-
      Mill Bridge can be saved, and should reopen by Easter, say the engineers who have spent a month drilling into its
      stonework and surveying the river bed.

      They found that a water main under the road had been leaking for years, washing out the rubble that supports the
      arch. Neither traffic nor frost played any real part in the cracks. The water company will pay for the repair.
  - title: Orchards buzz again
    text: >-
      Fruit growers are expecting their best crop in a decade, and this spring's count found that wild bees have returned
      to the orchards in large numbers.

      A survey had shown that the bees had enough flowers but nowhere to nest, since most of them dig burrows. So growers
      scraped the turf from sunny banks and left the soil bare. Within two years the banks held thousands of nests.
  - title: Archaeologists reach the ship's hold
    text: >-
      A team working between the tides has dug down to the bottom of the wreck at Lantern Point, and found her cargo still
      stacked as it was on the day she sank.

      There was no silver. The ship was carrying about nine thousand roof slates, packed in straw. The only wine was a
      single bottle in the cabin. Some of the finds will go on show in the museum.
  - title: Waiting room fills up at last
    text: >-
      Missed appointments at the health centre have fallen by more than half since the autumn, and the wait to see a
      doctor is down from twelve days to five.

      The practice credits the new bus timetable. The village bus used to arrive just after morning surgery ended; it now
      comes at nine and at eleven, and stops at the door. Weekend opening is no longer thought necessary.
  - title: Regatta cancelled for lack of wind
    text: >-
      The harbour regatta was cancelled on Sunday for the first time in thirty years, after sixty boats spent the morning
      drifting on a flat calm sea.

      Crews held a rowing race round the island ferry instead. The trophies will be presented at the sailing club's winter
      dinner.
  - title: Seafood festival returns to the quay
    text: >-
      Thirty stalls will serve crab, mackerel and oysters at this year's food festival, which also has cookery lessons for
      schools and a contest for the best fish pie.

      Visitors are asked to come by bus or train, as the Station Road car park has closed. Food waste will be collected
      for compost.
  - title: Museum seeks money for a new roof
    text: >-
      The town museum needs £90,000 to replace its roof, which has let in water since the winter storms. Its model ships
      have been moved to the library for safety.

      The trustees have applied for a lottery grant. The museum will stay open at weekends while the work is done.
  - title: Record year for the island's terns
    text: >-
      Wardens on Gull Island counted 1,900 pairs of terns this summer, the most since records began. Puffins and other
      seabirds also had a good season.

      The wardens put it down to plentiful fish and the removal of rats. Visitors arriving on the ferry are asked to keep
      to the paths until August.
  - title: Footbridge planned over the estuary
    text: >-
      A bridge for walkers and cyclists could link the town with the orchards and East Meadows, under a plan that the
      council will consider in the new year.

      It would stand high enough to clear a flood, and give children from the villages a safe route to school. No money
      has yet been set aside.
  - title: Health centre takes on two nurses
    text: >-
      Two more nurses have joined the health centre, which will now offer appointments for blood tests and winter
      vaccinations on every weekday afternoon.

      One of them will hold a monthly clinic on Gull Island, weather permitting. Patients can book by telephone or online.
