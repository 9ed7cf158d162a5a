// An example of a plugin. It needs Node 18 or later, and no package.
const { NAGORI_PLUGIN_URL: url, NAGORI_PLUGIN_TOKEN: token } = process.env;

const A_NEW_MOON = Date.UTC(2000, 0, 6, 18, 14);
const MONTH = 29.530588 * 86_400_000;
const PHASES = [
  "new", "a waxing crescent", "at its first quarter", "waxing gibbous",
  "full", "waning gibbous", "at its last quarter", "a waning crescent",
];

// Throws once Nagori has gone, which ends this program.
async function post(route, body = {}) {
  const answer = await fetch(`${url}/${route}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!answer.ok) throw new Error(`${answer.status}: ${await answer.text()}`);
}

function tell() {
  const eighths = Math.round((8 * (Date.now() - A_NEW_MOON)) / MONTH);
  return post("push", { content: `The moon is ${PHASES[eighths % 8]}.`, ttl: 7200 });
}

await tell();
console.log("Started");
setInterval(tell, 3_600_000);
setInterval(() => post("alive"), 20_000);
