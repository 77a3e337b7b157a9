// The two calls of a chat turn, typed by the server's own schema.
//
// Set MEMORYADMIN_URL and MEMORYADMIN_APP_KEY, then: npm install && npm run types && npm start

import createClient from "openapi-fetch";
import type { paths } from "./schema.js";

function connect(credential: string | undefined) {
  return createClient<paths>({
    baseUrl: process.env.MEMORYADMIN_URL,
    headers: { Authorization: `Bearer ${credential}` },
  });
}

function must<T>({ data, error }: { data?: T; error?: { detail: string } }): T {
  if (data === undefined) throw new Error(error?.detail);
  return data;
}

// Your backend holds the app key, and gets a token for one person and one agent.
const app = connect(process.env.MEMORYADMIN_APP_KEY);
const agent = { params: { path: { name: "helper" } }, body: { memory: true } };
must(await app.PUT("/api/v1/agents/{name}", agent));
const { token } = must(await app.POST("/api/v1/tokens", { body: { user: "ana", agent: "helper" } }));
const memory = connect(token);

// Put your model here. This one only shows what it was given.
async function answer(messages: { role: string; content: string }[]): Promise<string> {
  console.log(messages.map((message) => message.content).join("\n"));
  return "Noted.";
}

async function turn(conversation: string, query: string): Promise<void> {
  const context = must(await memory.POST("/api/v1/context", { body: { conversation, query } }));
  const reply = await answer(context.messages);
  const learned = await memory.POST("/api/v1/learn", {
    body: {
      conversation,
      messages: [
        { role: "user", content: query },
        { role: "assistant", content: reply },
      ],
    },
  });
  for (const { outcome, fact } of must(learned).outcomes) console.log(outcome, fact?.text);
}

await turn("monday", "Any tips for a long flight? I always take an aisle seat.");
await turn("friday", "Book me to Berlin on Tuesday morning.");
