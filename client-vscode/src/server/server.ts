// The language server's life. One server has all of the window's folders.

import * as vscode from "vscode";
import {
  type CancellationToken,
  type DynamicFeature,
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  type StaticFeature,
  type WindowMiddleware,
} from "vscode-languageclient/node";
import { serverSettings } from "../configuration";
import { Refusal } from "../ui/refusal";
import { messageOf, notice } from "../ui/text";
import { locateServer } from "./locate";

export type ServerState = "starting" | "running" | "stopped";

class Client extends LanguageClient {
  /** The extension registers the commands itself, so that they also answer while the server is down. */
  override registerFeature(feature: StaticFeature | DynamicFeature<unknown>): void {
    if (
      !("registrationType" in feature && feature.registrationType.method === ExecuteCommandRequest.method)
    ) {
      super.registerFeature(feature);
    }
  }
}

/** The goal page is for reading. Where VS Code's Markdown preview is turned off, its text is shown. */
const showDocument: WindowMiddleware["showDocument"] = async (params, token, next) => {
  if (
    params.uri.endsWith("/goal-page.md") &&
    vscode.extensions.getExtension("vscode.markdown-language-features")
  ) {
    // Unless it is locked, a preview turns to whichever Markdown file is opened next.
    const page = vscode.Uri.parse(params.uri);
    await vscode.commands.executeCommand("markdown.showPreview", page, [page], { locked: true });
    return { success: true };
  }
  return next(params, token) as Promise<{ success: boolean }>;
};

export class Server implements vscode.Disposable {
  state: ServerState = "stopped";
  private readonly changed = new vscode.EventEmitter<ServerState>();
  readonly onDidChangeState = this.changed.event;
  private readonly registrations: ((client: Client) => void)[] = [];
  private client: Client | undefined;
  private started: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly options: () => Promise<object>,
  ) {}

  restart(): Promise<void> {
    this.started = this.started.then(() => this.stop()).then(() => this.start());
    return this.started;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose(10_000).catch((error) => this.log.warn(messageOf(error)));
  }

  dispose(): void {
    this.changed.dispose();
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    await this.started;
    if (!this.client || this.state === "stopped") {
      throw new Refusal(
        "Goalward is not running.",
        { title: "Restart Server", command: "goalward.restart" },
        { title: "Show Log", command: "goalward.showLog" },
      );
    }
    return this.client.sendRequest<Result>(method, params);
  }

  async sendSettings(): Promise<void> {
    await this.notify("workspace/didChangeConfiguration", {
      settings: { goalward: serverSettings(this.context) },
    });
  }

  async sendOptions(): Promise<void> {
    await this.notify("goalward/vscode/options", await this.options());
  }

  onRequest<Params>(method: string, handler: (params: Params, token: CancellationToken) => unknown): void {
    this.registrations.push((client) => client.onRequest(method, handler));
  }

  onNotification<Params>(method: string, handler: (params: Params) => void): void {
    this.registrations.push((client) => client.onNotification(method, handler));
  }

  private async notify(method: string, params: object): Promise<void> {
    await this.started;
    if (this.state === "running") {
      await this.client?.sendNotification(method, params);
    }
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      return;
    }
    this.enter("starting");
    try {
      this.client = await this.makeClient();
      await this.client.start();
    } catch (error) {
      this.enter("stopped");
      void this.reportFailure(messageOf(error));
    }
  }

  private async makeClient(): Promise<Client> {
    const executable = await locateServer(this.context, this.log);
    const options = await this.options();
    const client = new Client("goalward", "Goalward", executable, {
      documentSelector: [{ scheme: "file" }],
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => ({
        settings: serverSettings(this.context),
        activity: true,
        ownPrompts: true,
        vscode: options,
      }),
      initializationFailedHandler: () => false,
      middleware: {
        // The status bar item already says what the progress would.
        handleWorkDoneProgress: () => {},
        // `suggestAsTyped` opens the list after "/" too, with nothing selected.
        provideCompletionItem: (document, position, context, token, next) =>
          context.triggerKind === vscode.CompletionTriggerKind.TriggerCharacter
            ? []
            : next(document, position, context, token),
        window: { showDocument },
      },
    });
    for (const register of this.registrations) {
      register(client);
    }
    client.onDidChangeState(({ newState }) => {
      this.enter(
        newState === State.Running ? "running" : newState === State.Starting ? "starting" : "stopped",
      );
      if (newState === State.Running) {
        void this.sendOptions(); // after a crash, the client starts the server with the first ones
      }
    });
    return client;
  }

  private enter(state: ServerState): void {
    if (state !== this.state) {
      this.state = state;
      this.changed.fire(state);
    }
  }

  private async reportFailure(reason: string): Promise<void> {
    this.log.error(reason);
    const actions: Record<string, [string, ...string[]]> = {
      "Try Again": ["goalward.restart"],
      "Show Log": ["goalward.showLog"],
      "Set the Path": ["workbench.action.openSettings", "goalward.server.path"],
    };
    const text = notice(`Goalward could not start. ${reason}`);
    const picked = actions[(await vscode.window.showErrorMessage(text, ...Object.keys(actions))) ?? ""];
    if (picked) {
      await vscode.commands.executeCommand(...picked);
    }
  }
}
