// Tells whether what a run showed would hold in another time zone.
'use strict';

/** Its offset is not a whole hour, and its night is the morning of UTC. */
const OTHER_ZONE = 'Pacific/Marquesas';

/**
 * @param {unknown} seen
 * @param {() => Promise<{seen: unknown}>} runAgain
 */
async function holdsAbroad(seen, runAgain) {
  const { TZ } = process.env;
  process.env.TZ = OTHER_ZONE;
  const abroad = (await runAgain()).seen;
  if (TZ === undefined) delete process.env.TZ;
  else process.env.TZ = TZ;
  // A date is seen both in UTC and in local time, and a test needs only one of the two.
  return [0, 1].some((form) => {
    const [here, there] = [seen, abroad].map((one) =>
      JSON.stringify(one, (key, value) => (key === 'date' ? value[form] : value)),
    );
    return here === there;
  });
}

module.exports = { holdsAbroad };
