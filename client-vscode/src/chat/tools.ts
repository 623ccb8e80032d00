// The goal tools. package.json declares them, and the server answers them.

import * as vscode from "vscode";
import type { Server } from "../server/server";

const ON_THE_HOST = "agent-host-";

export function registerTools(context: vscode.ExtensionContext, server: Server): vscode.Disposable {
  const declared: { name: string }[] = context.extension.packageJSON.contributes.languageModelTools;
  const tools = declared.map(({ name }) =>
    vscode.lm.registerTool(name, {
      async invoke({ input, toolInvocationToken }) {
        const call = {
          name: name.replace("goalward_", ""),
          input,
          conversation: conversationOf(toolInvocationToken),
        };
        const result = await server.request("goalward/vscode/tool", call);
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(JSON.stringify(result))]);
      },
    }),
  );
  return vscode.Disposable.from(...tools);
}

/** The token is opaque in the API, but it holds the address of the chat that made the call. */
function conversationOf(token: unknown): string | null {
  const { scheme, path } = (token as { sessionResource?: vscode.Uri } | undefined)?.sessionResource ?? {};
  if (scheme?.startsWith(ON_THE_HOST)) {
    return `${scheme.slice(ON_THE_HOST.length)}:${path}`;
  }
  return path ? Buffer.from(path.slice(1), "base64url").toString() : null;
}
