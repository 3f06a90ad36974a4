import { parseModelId } from "./identity.ts";

/** The price table has no field for what a model does, so ids tell which take no chat call. */
const NOT_FOR_CHAT = new RegExp(
  "embed|rerank|moderation|guard|tts|audio|realtime|live|transcribe|whisper|voxtral|ocr|" +
    "image|dall-e|vision|search|computer-use|^(text-)?(ada|babbage|curie|davinci)",
);

/** How each family's ids begin. A maker's name alone, as in `llama-index`, is not enough. */
const FAMILIES = [
  /(chat)?gpt-(\d|oss-|image-|audio|realtime|live-|transcribe|chat-latest)/,
  /o[134]-(mini|pro|preview|deep|20)|codex-mini/,
  /text-(embedding-|davinci-|moderation-)|omni-moderation|whisper-(1|large)|tts-1|dall-e-\d/,
  /claude-(v?\d|opus|sonnet|haiku|fable|instant)/,
  /gemini-(\d|pro|flash|exp-|embedding-|live-|omni-)|gemma-?\d/,
  /(meta-|code)?llama-?(v?\d|guard)/,
  /(open-)?(mi[sx]|minis|magis|codes|devs|pix|vox)tral-(\d|tiny|small|medium|large|latest)/,
  /(open-)?(mi|code)stral-(nemo|saba|embed|ocr)/,
  /deepseek[-.](chat|reasoner|coder|flash|[rv]\d)/,
  /qwen-?(\d|max|plus|turbo|flash|coder|vl)|qwq-/,
  /grok-(\d|beta|code-|build-)/,
  /command-(r|a|light)(?![a-z]{2})|c4ai-|(embed|rerank)-(english|multilingual|v\d)/,
  /kimi-(k\d|latest)|moonshot-v\d|minimax-(m?\d|text)|glm-\d|phi-?[34]/,
  /sonar-(pro|reasoning|deep)|voyage-(\d|code|large)/,
  /nova-(\d-)?(micro|lite|pro|premier)|titan-(text|embed)/,
];

/** The start of a model's id, after any host. */
export const MODEL_FAMILY: string = FAMILIES.map(({ source }) => source).join("|");

/** Whether a model takes an ordinary chat call, going by its id. */
export function isChatModel(id: string): boolean {
  return !NOT_FOR_CHAT.test(id);
}

/** Whether an id is that of a fine-tune. */
export function isFineTune(id: string): boolean {
  return /ft[:-]/.test(id);
}

/**
 * Whether an id names one fixed version: a dated snapshot, a cloud's numbered one or a fine-tune.
 * Its provider may point any other at a new model. `null` where the id does not say: open weights
 * and embeddings usually have no dated name.
 */
export function isPinned(id: string): boolean | null {
  if (/[-@:]latest$/i.test(id)) return false;
  const { name, snapshot } = parseModelId(id.replace(/(-vision)?-preview$|:free$/i, ""));
  if (snapshot !== null || /-v?\d+:\d+$/.test(id) || isFineTune(id)) return true;
  return /\db\b|llama|gemma|^phi|embed/.test(name) ? null : false;
}
