package check

import (
	"slices"

	"github.com/mcprove/mcprove/internal/finding"
)

// Rule is one kind of fault. At most one of its functions is set; a rule with none is found by the wire layer, or
// along the way of another.
type Rule struct {
	Code string `json:"code"`
	// Item is the named check that it is reported under.
	Item     string           `json:"check"`
	Severity finding.Severity `json:"severity"`
	Fault    string           `json:"fault"`
	// Method says how it is found, and Affects who suffers.
	Method  string `json:"method"`
	Affects string `json:"affects,omitzero"`
	Fix     string `json:"fix"`

	// catalog looks at what is listed, and tool at each tool's definition.
	catalog func(*era)
	tool    func(*era, *tool)
	// reply looks at each reply to a call, a read or a prompt.
	reply func(*era, *reply)
	// probe does something that may hurt, on a spare connection. Probes run in the table's order.
	probe func(*era)
}

// The named checks. The first nine are mcp-probe's.
const (
	ItemTarget    = "Target resolution"
	ItemSidecar   = "Tool sidecar"
	ItemHandshake = "MCP protocol handshake"
	ItemTools     = "Tools discovery"
	ItemSchemas   = "Tool schema validation"
	ItemPolicy    = "Tool catalog policy"
	ItemCoverage  = "Tool dry-run coverage"
	ItemCalls     = "Tool call dry-run"
	ItemSuites    = "Suites"
	ItemLock      = "Catalog lock"
	ItemHosts     = "Host compatibility"
	ItemProtocol  = "Protocol behaviour"
	ItemProcess   = "Process behaviour"
	ItemHTTP      = "HTTP behaviour"
)

const (
	fail = finding.Fail
	warn = finding.Warn
	note = finding.Note
)

// Rules returns the table of rules. The manual's page of checks is made from it.
func Rules() []Rule {
	return []Rule{
		{
			Code: "TARGET_NOT_FOUND", Item: ItemHandshake, Severity: fail, Fault: "The server cannot be started.",
			Method: "Start it.", Affects: "every client", Fix: "Check the command, and that it is installed.",
		}, {
			Code: "HANDSHAKE_TIMEOUT", Item: ItemHandshake, Severity: fail, Fault: "The server never answers its first request.",
			Method: "Wait for the start-up timeout.", Affects: "every client", Fix: "Check that it speaks MCP on that transport, and flushes its output.",
		}, {
			Code: "HANDSHAKE_FAILED", Item: ItemHandshake, Severity: fail, Fault: "The server exits, cannot be reached or refuses the handshake.",
			Method: "Connect.", Affects: "every client", Fix: "Look at what it logged.",
		}, {
			Code: "HANDSHAKE_AUTH", Item: ItemHandshake, Severity: fail, Fault: "The connection itself is refused for credentials.",
			Method: "Connect, and read which grants the server offers.", Affects: "an agent with these credentials", Fix: "Pass current credentials.",
		}, {
			Code: "AUTH_CHALLENGE_MISSING", Item: ItemHandshake, Severity: warn, Fault: "A 401 leads to no OAuth metadata, so sign-in cannot start.",
			Method: "Follow the challenge, then the well-known URLs.", Affects: "users who sign in through their host",
			Fix: "Send WWW-Authenticate with resource_metadata, and name an authorization server there.",
		}, {
			Code: "AUTH_HANDOFF", Item: ItemHandshake, Severity: warn, Fault: "Sign-in needs a browser.",
			Method: "Look for a redirect to a login page, a URL elicitation, or metadata with no machine grant.", Affects: "unattended agents and CI",
			Fix: "Offer the client-credentials grant or long-lived tokens.",
		},

		{
			Code: "NO_TOOLS", Item: ItemTools, Severity: warn, catalog: noTools, Fault: "The server offers nothing, or announces tools and lists none.",
			Method: "List everything.", Affects: "every user", Fix: "Register the tools before serving, and check that no setting hides them.",
		}, {
			Code: "CAPABILITY_UNBACKED", Item: ItemTools, Severity: fail, Fault: "An announced capability has no working methods.",
			Method: "Call the list method of each one announced.", Affects: "hosts that list everything on connecting", Fix: "Implement the method, or stop announcing the capability.",
		}, {
			Code: "CURSOR_LOOP", Item: ItemTools, Severity: fail, Fault: "A list never ends.",
			Method: "Follow cursors until one repeats, or to the page limit.", Affects: "every client that reads all pages", Fix: "Leave nextCursor out of the last page.",
		}, {
			Code: "DUPLICATE_TOOL_NAME", Item: ItemTools, Severity: fail, catalog: duplicateNames, Fault: "One tool shadows another.",
			Method: "Compare names across all pages.", Affects: "every host; model APIs refuse the whole request", Fix: "Give each tool a name of its own.",
		}, {
			Code: "CATALOG_BLOAT", Item: ItemTools, Severity: warn, catalog: catalogBloat, Fault: "The definitions take over 25,000 tokens.",
			Method: "Estimate the tokens of each name, description and input schema.", Affects: "every conversation, in cost and in room",
			Fix: "Shorten the largest definitions, or offer fewer tools at once.",
		}, {
			Code: "LIST_ORDER_UNSTABLE", Item: ItemTools, Severity: warn, probe: listOrder, Fault: "The order of the tools changes between lists.",
			Method: "List twice, and again after a restart.", Affects: "hosts, whose prompt caches it defeats", Fix: "Sort the tools.",
		}, {
			Code: "ANNOTATIONS_WRONG", Item: ItemTools, Severity: warn, tool: annotations, Fault: "A tool is marked both read-only and destructive. Missing hints are a note.",
			Method: "Read the annotations.", Affects: "hosts that decide by them when to ask the user", Fix: "Set readOnlyHint on each tool, and destructiveHint only on those that write.",
		},

		{
			Code: "TOOL_SCHEMA_INVALID", Item: ItemSchemas, Severity: fail, tool: schemasValid, Fault: "A schema is illegal, or an input schema's root is not an object.",
			Method: "Validate each schema in its dialect.", Affects: "hosts, which drop the tool or the whole server", Fix: "Mend the schema at that path.",
		}, {
			Code: "DANGLING_REF", Item: ItemSchemas, Severity: fail, Fault: "A $ref points nowhere.",
			Method: "Resolve references inside the schema only; recursion is legal.", Affects: "hosts that compile schemas", Fix: "Put the definition into the same schema, or inline it.",
		},

		{
			Code: "ROOT_COMBINATOR", Item: ItemHosts, Severity: warn, tool: rootCombinator, Fault: "An input schema has oneOf, anyOf or allOf at its root, and the whole request is refused.",
			Method: "Read the schema.", Fix: "Make the root a plain object, and move the choice into a property.",
		}, {
			Code: "ARRAY_NO_ITEMS", Item: ItemHosts, Severity: warn, tool: arrayNoItems, Fault: "An array has neither items nor prefixItems.",
			Method: "Read the schema, at any depth.", Fix: `Add "items"; {} allows anything.`,
		}, {
			Code: "OBJECT_NO_PROPERTIES", Item: ItemHosts, Severity: note, tool: objectNoProperties, Fault: "An input schema's root has no properties.",
			Method: "Read the schema.", Fix: `Add "properties": {}.`,
		}, {
			Code: "PROPERTY_KEY_CHARS", Item: ItemHosts, Severity: warn, tool: propertyKeys, Fault: "A top-level key is not 1 to 64 letters, digits, _, . or -.",
			Method: "Read the schema.", Fix: "Rename the property.",
		}, {
			Code: "BOOLEAN_SUBSCHEMA", Item: ItemHosts, Severity: warn, tool: booleanSubschema, Fault: "A property's schema is true.",
			Method: "Read the schemas, at any depth.", Fix: "Write {} or a type instead; in Go, give the field a concrete type.",
		}, {
			Code: "GEMINI_KEYWORDS", Item: ItemHosts, Severity: note, tool: geminiKeywords, Fault: "A schema has exclusive bounds, an unusual format, or an enum that is not of strings.",
			Method: "Read the schema, at any depth.", Fix: "Use minimum and maximum, and say the rest in the description.",
		}, {
			Code: "TOOL_NAME_UNPORTABLE", Item: ItemHosts, Severity: warn, tool: toolName, Fault: "A tool's name has more than letters, digits, _ and -, or is over 64 characters (60 in Cursor).",
			Method: "Read the name.", Fix: "Rename the tool.",
		},

		{
			Code: "TOOL_CATALOG_MISMATCH", Item: ItemPolicy, Severity: fail, catalog: catalogPolicy, Fault: "An expected tool is absent, or a forbidden or unlisted one is present.",
			Method: "Compare all pages with the expected, allowed and forbidden tools.", Affects: "agents that depend on the catalog", Fix: "Mend the server, or the policy if the change is meant.",
		}, {
			Code: "TOOL_DRY_RUN_COVERAGE_MISSING", Item: ItemCoverage, Severity: fail, catalog: sampleCoverage, Fault: "An expected tool has no sample in the sidecar.",
			Method: "Compare the two lists.", Affects: "whoever trusts the gate", Fix: "Add a sample input for the tool.",
		}, {
			Code: "BREAKING_CHANGE", Item: ItemLock, Severity: fail, catalog: compareLock, Fault: "The catalog breaks callers of the locked one.",
			Method: "Compare names, schemas and read-only hints with the lock.", Affects: "existing callers", Fix: "Keep the old form working, or write a new lock if the break is meant.",
		}, {
			Code: "CATALOG_CHANGED", Item: ItemLock, Severity: note, Fault: "The catalog differs from the locked one, and breaks nobody.",
			Method: "Compare with the lock.", Affects: "models, which act on descriptions", Fix: "Review the change, then write a new lock.",
		},

		{
			Code: "NO_CALL_EVIDENCE", Item: ItemCalls, Severity: warn, Fault: "The server has tools and no call succeeded, so nothing is proven.",
			Method: "Count the calls that succeeded.", Affects: "whoever trusts this check", Fix: "Give real inputs with --tools-file, mark tools read-only, or, on data that you can lose, consent with --allow-writes.",
		}, {
			Code: "EVERY_CALL_FAILS", Item: ItemCalls, Severity: fail, Fault: "Every call is refused for credentials, or gets an internal error. It is a warning if the sidecar tolerates that status.",
			Method: "Classify each call's error.", Affects: "every user, although the server connects and lists its tools", Fix: "Check the server's credentials and settings.",
		}, {
			Code: "TOOL_CALL_AUTH", Item: ItemCalls, Severity: warn, Fault: "A call is refused for credentials or permissions.",
			Method: "Look for a status or a phrase in the error, never for digits inside other text.", Affects: "an agent with these credentials", Fix: "Grant the scope, or hide the tool from such clients.",
		}, {
			Code: "AUTO_DRY_RUN_INPUT", Item: ItemCalls, Severity: note, Fault: "A made-up input got an ordinary error, so the tool is unproven, not broken.",
			Method: "Call with an input sampled from the schema.", Fix: "Give a real input with --tools-file, or add examples to the schema.",
		}, {
			Code: "TOOL_CALL_TIMEOUT", Item: ItemCalls, Severity: fail, Fault: "A call is never answered.",
			Method: "Wait for the timeout, which progress extends up to 60 s.", Affects: "agents, which stall", Fix: "Answer every call, and report progress on a long one.",
		}, {
			Code: "TOOL_CALL_FAILED", Item: ItemCalls, Severity: fail, Fault: "A valid call kills the server, or a sidecar's sample gets an error.",
			Method: "Make the call.", Affects: "every user of the tool", Fix: "Mend the server, or the sample.",
		}, {
			Code: "CONTRACT_ASSERTION_FAILED", Item: ItemCalls, Severity: fail, Fault: "A reply breaks what a sidecar or a suite expects.",
			Method: "Run its cases.", Affects: "agents that depend on the contract", Fix: "Mend the server, or the expectation if the change is meant.",
		}, {
			Code: "CRASH_ON_ARGUMENTS", Item: ItemCalls, Severity: fail, probe: badArguments, Fault: "Absent or mistyped arguments kill the server.",
			Method: "Omit the arguments, drop each field, and swap types.", Affects: "every user, since models make such calls", Fix: "Validate the input, and answer with an error.",
		}, {
			Code: "INVALID_INPUT_ACCEPTED", Item: ItemCalls, Severity: warn, Fault: "A call with a required field missing succeeds. A coerced value or an ignored stray key is a note.",
			Method: "Break one rule of the schema in each call.", Affects: "models, which never learn of their mistake", Fix: "Validate the input against the tool's schema.",
		}, {
			Code: "ERROR_NOT_FLAGGED", Item: ItemCalls, Severity: warn, reply: errorNotFlagged, Fault: "A failure comes back as a success.",
			Method: "Look for a short text or a JSON object shaped like an error, with no isError.", Affects: "agents, which go on as if it had worked", Fix: "Set isError on the result.",
		}, {
			Code: "RESULT_MALFORMED", Item: ItemCalls, Severity: fail, reply: resultShape, Fault: "A result lacks the shape that the negotiated revision gives it.",
			Method: "Check every result.", Affects: "clients, which reject it", Fix: "Return the fields that the revision requires.",
		}, {
			Code: "OUTPUT_SCHEMA_MISMATCH", Item: ItemCalls, Severity: fail, Fault: "structuredContent breaks the tool's outputSchema.",
			Method: "Check every successful result.", Affects: "clients, which reject it", Fix: "Mend the result or the schema.",
		}, {
			Code: "STRUCTURED_MISSING", Item: ItemCalls, Severity: fail, Fault: "An output schema is declared, and only text comes.",
			Method: "Check every successful result.", Affects: "clients, which reject it", Fix: "Return structuredContent, or drop the outputSchema.",
		}, {
			Code: "STRUCTURED_ONLY", Item: ItemCalls, Severity: warn, reply: structuredOnly, Fault: "There is data in structuredContent, and content is empty.",
			Method: "Check every successful result.", Affects: "hosts that show the model only content", Fix: "Repeat the data as JSON in a text block.",
		}, {
			Code: "GIANT_REPLY", Item: ItemCalls, Severity: warn, reply: giantReply, Fault: "One reply takes over 25,000 tokens.",
			Method: "Estimate the tokens of each tool result's text.", Affects: "hosts, which cut or refuse it", Fix: "Page the result, or cap it by default.",
		}, {
			Code: "STACK_TRACE_LEAK", Item: ItemCalls, Severity: warn, reply: stackTrace, Fault: "A result, an error or an HTTP body holds stack frames.",
			Method: "Look for frames of Node, Python, Go, the JVM, .NET and Rust.", Affects: "the operator, whose paths and code reach the model", Fix: "Log the trace to stderr, and return a short message.",
		}, {
			Code: "SECRET_LEAK", Item: ItemCalls, Severity: fail, reply: secretLeak, Fault: "A secret that the server was given comes back. Anything else that is shaped like a credential is a note.",
			Method: "Look for the values of secret-named variables, inherited ones too, and of headers.", Affects: "the secret's owner, since it reaches the model and its logs",
			Fix: "Keep secrets out of results and errors, and replace this one.",
		}, {
			Code: "UNSAFE_INTEGER", Item: ItemCalls, Severity: warn, reply: unsafeInteger, Fault: "A result has an integer beyond 2^53 as a JSON number. Inside a text block it is a note.",
			Method: "Check every result.", Affects: "JavaScript hosts, which round it", Fix: "Send it as a string.",
		},

		{
			Code: "ANSWERS_NOTIFICATION", Item: ItemProtocol, Severity: fail, probe: unknownNotification, Fault: "A notification gets a reply.",
			Method: "Send notifications, and watch for a reply that nobody asked for.", Affects: "strict clients, which drop the connection", Fix: "Send nothing back for a message that has no id.",
		}, {
			Code: "UNKNOWN_METHOD_FATAL", Item: ItemProtocol, Severity: fail, probe: unknownMethod, Fault: "An unknown method kills the server or is never answered.",
			Method: "Send server/discover before the handshake, and an invented method after it.", Affects: "newer clients, which ask for what it may lack", Fix: "Answer with the error -32601, and keep running.",
		}, {
			Code: "REPLY_ID_WRONG", Item: ItemProtocol, Severity: fail, probe: requestIDs, Fault: "A reply's id is missing, retyped or used twice.",
			Method: "Use 0 and strings as ids, on error paths too.", Affects: "clients, which wait for a reply that has come", Fix: "Answer each request once, with its id unchanged.",
		}, {
			Code: "CANCEL_CRASH", Item: ItemProtocol, Severity: fail, probe: cancellation, Fault: "A cancellation kills the server or doubles the reply.",
			Method: "Cancel a call, count the replies, and ask again.", Affects: "any user who presses stop", Fix: "Stop the work, send at most one reply, and keep running.",
		}, {
			Code: "PROTOCOL_VIOLATION", Item: ItemProtocol, Severity: fail, probe: protocolRules, Fault: "Another MUST of the specification is broken. It is a warning where no client would break, and a note where a plain SDK server does it too.",
			Method: "Watch every message, and probe the rules that can be checked from outside.", Affects: "clients that rely on the rule", Fix: "Mend the server so that the quoted rule holds.",
		}, {
			Code: "MESSAGE_TOO_LARGE", Item: ItemProtocol, Severity: fail, Fault: "A message is over the size limit.",
			Method: "Measure every message.", Affects: "every client", Fix: "Page or trim the reply.",
		},

		{
			Code: "NOTIFICATION_STATUS", Item: ItemHTTP, Severity: warn, Fault: "A notification does not get an empty 202.",
			Method: "Post notifications.", Affects: "strict clients, which take it for a failure", Fix: "Answer 202 Accepted, with no body.",
		}, {
			Code: "SECOND_CLIENT_FAILS", Item: ItemHTTP, Severity: fail, probe: secondClient, Fault: "A second client breaks, or breaks the first.",
			Method: "Interleave two sessions.", Affects: "every user after the first, and any host that reconnects", Fix: "Make a transport and a server object for each session.",
		}, {
			Code: "ORIGIN_UNCHECKED", Item: ItemHTTP, Severity: warn, probe: foreignOrigin, Fault: "A request from a foreign web page is served.",
			Method: "Send one request with an Origin under .invalid.", Affects: "users, whose browser any site can turn on the server", Fix: "Answer 403 to an Origin that is not your own.",
		}, {
			Code: "STALE_SESSION_STATUS", Item: ItemHTTP, Severity: warn, probe: staleSession, Fault: "An ended session does not get 404.",
			Method: "End our own session, and use its id again.", Affects: "hosts, which then never reconnect after a restart", Fix: "Answer 404 to a session id that is not known.",
		},

		{
			Code: "STDOUT_NOISE", Item: ItemProcess, Severity: fail, Fault: "Logs or banners go to stdout.",
			Method: "Read every line.", Affects: "hosts that drop the connection over a stray line", Fix: "Log to stderr.",
		}, {
			Code: "SLOW_START", Item: ItemProcess, Severity: warn, Fault: "The first reply takes over 5 s.",
			Method: "Time it from the start of the process.", Affects: "hosts, which give up waiting", Fix: "Answer the handshake first, and load what is slow on first use.",
		}, {
			Code: "STDERR_FATAL", Item: ItemProcess, Severity: fail, Fault: "A line of stderr matches a fatal pattern of yours, and no allow pattern.",
			Method: "Read every line up to the end of the calls.", Affects: "whoever wrote the pattern", Fix: "Mend what the line reports.",
		}, {
			Code: "DIES_ON_BAD_LINE", Item: ItemProcess, Severity: note, probe: brokenLine, Fault: "One unparsable line ends the session.",
			Method: "Send a broken line, then a valid request.", Affects: "only a faulty client", Fix: "Answer with the error -32700, or skip the line.",
		}, {
			Code: "VERSION_NEGOTIATION", Item: ItemProtocol, Severity: warn, probe: inventedVersion, Fault: "The server claims any version that is offered, or refuses with no counter-offer.",
			Method: "Offer an invented version.", Affects: "clients of the next revision", Fix: "Answer with the version offered if you support it, and else with your newest.",
		}, {
			Code: "NO_EXIT_ON_EOF", Item: ItemProcess, Severity: warn, probe: endOfInput, Fault: "The process outlives its client.",
			Method: "Close the input of an idle process, send no signal, and wait 2 s.", Affects: "users, on whose machines copies pile up", Fix: "Exit when stdin ends.",
		}, {
			Code: "ORPHAN_CHILDREN", Item: ItemProcess, Severity: warn, Fault: "Child processes outlive the server.",
			Method: "Look for descendants after it exits, on Linux.", Affects: "users, on whose machines they pile up", Fix: "End the children before exiting.",
		},
	}
}

// Find returns the rule with a code, or nil.
func Find(code string) *Rule {
	rules := Rules()
	if at := slices.IndexFunc(rules, func(r Rule) bool { return r.Code == code }); at >= 0 {
		return &rules[at]
	}
	return nil
}

// Codes returns the code of every rule.
func Codes() (codes []string) {
	for _, rule := range Rules() {
		codes = append(codes, rule.Code)
	}
	return codes
}
