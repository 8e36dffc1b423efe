// Runs the embedded model: a request for each line on stdin, an answer for each on stdout.
import { createInterface } from 'node:readline';
import { getLlama, LlamaLogLevel, resolveChatWrapper } from 'node-llama-cpp';

/**
 * @typedef {object} Request
 * @property {{role: 'system' | 'user' | 'assistant', text: string}[]} messages
 * @property {number} temperature
 * @property {number} seed
 * @property {number} maxTokens
 * @property {boolean} [oneLine]
 */

const MOST_CONTEXT = 4096;

const [modelPath, threadCount] = process.argv.slice(2);
const threads = Number(threadCount);
const llama = await getLlama({
  gpu: process.platform === 'darwin' ? 'auto' : false,
  build: 'never',
  skipDownload: true,
  maxThreads: threads,
  logLevel: LlamaLogLevel.error,
  logger: (_, message) => console.error(message),
});
const model = await llama.loadModel({ modelPath });
const contextSize = Math.min(MOST_CONTEXT, model.trainContextSize);
const sequence = (await model.createContext({ contextSize, threads })).getSequence();
const wrapper = resolveChatWrapper(model);

/** @param {Request['messages']} messages */
function tokenize(messages) {
  /** @type {import('node-llama-cpp').ChatHistoryItem[]} */
  const chatHistory = messages.map(({ role, text }) =>
    role === 'assistant' ? { type: 'model', response: [text] } : { type: role, text },
  );
  if (messages.at(-1)?.role !== 'assistant') chatHistory.push({ type: 'model', response: [] });
  return wrapper.generateContextState({ chatHistory }).contextText.tokenize(model.tokenizer);
}

/**
 * Shortens the longest message from its end until the answer has room.
 * @param {Request} request
 */
function fit({ messages, maxTokens }) {
  const room = contextSize - Math.min(maxTokens, contextSize / 2) - 1;
  let tokens = tokenize(messages);
  while (tokens.length > room) {
    const longest = messages.reduce((a, b) => (b.text.length > a.text.length ? b : a));
    longest.text = longest.text.slice(0, Math.floor(longest.text.length * 0.8));
    tokens = tokenize(messages);
  }
  return tokens;
}

/**
 * Whether a block of JavaScript has been opened and closed. What follows one is only prose.
 * @param {string} text
 */
function closesCode(text) {
  const answer = text.includes('<think>') ? (text.split('</think>')[1] ?? '') : text;
  return /^```(js|javascript|ts|typescript)?\n[^]*?\b(it|test)\([^]*?^\s*```/m.test(answer);
}

/** @param {Request} request */
async function answer(request) {
  const prompt = fit(request);
  const last = request.messages.at(-1);
  const start = last?.role === 'assistant' ? last.text : '';
  // What this prompt shares with the one before is not read again.
  await sequence.adaptStateToTokens(prompt.slice(0, -1), false);
  const { temperature, seed } = request;
  const limit = Math.min(request.maxTokens, contextSize - prompt.length - 1);
  const written = [];
  let text = '';
  for await (const token of sequence.evaluate(prompt.slice(sequence.nextTokenIndex), {
    temperature,
    seed,
  })) {
    written.push(token);
    text = model.detokenize(written, false, prompt.slice(-4));
    const isWhole = request.oneLine ? /\S.*\n/.test(start + text) : closesCode(start + text);
    if (written.length >= limit || isWhole) break;
  }
  const cutOff = written.length >= limit;
  return {
    text: text.toWellFormed(),
    cutOff,
    inputTokens: prompt.length,
    outputTokens: written.length,
  };
}

const requests = createInterface({ input: process.stdin });
// The host has gone, perhaps killed in the middle of a request.
requests.on('close', () => process.kill(process.pid, 'SIGKILL'));
for await (const line of requests) console.log(JSON.stringify(await answer(JSON.parse(line))));
