// A client of Node's http2. With the argument "careful", it checks that the answer came whole. With "retries", it also
// pays again after any error.
import http2 from "node:http2";
import process from "node:process";

/**
 * @param {boolean} isCareful
 * @returns {Promise<void>}
 */
function pay(isCareful) {
  return new Promise((resolve, reject) => {
    const session = http2.connect(process.env.STUBD_URL).on("error", reject);
    const stream = session.request({ ":method": "POST", ":path": "/pay" }).on("error", reject);
    let status = 0;
    let body = "";
    stream.setTimeout(3000, () => reject(new Error("timed out")));
    stream.on("response", (headers) => (status = headers[":status"]));
    stream.on("data", (piece) => (body += piece));
    stream.on("close", () => {
      const isWhole = status === 200 && body === '{"paid":true}';
      if (isWhole || !isCareful) resolve();
      reject(new Error(`got ${status}`));
    });
    stream.end("total=5");
  });
}

const handling = process.argv[2];
try {
  await pay(handling !== "careless");
} catch (error) {
  console.log(error.message);
  if (handling !== "retries") process.exit(1);
  await pay(true);
}
process.exit(0);
