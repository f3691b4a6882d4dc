package wire

import (
	"context"
	"time"

	"github.com/mcprove/mcprove/internal/document"
	"github.com/mcprove/mcprove/internal/finding"
)

// task is work that goes on after the call that started it has been answered.
type task struct {
	client *Client
	call   Call
	id     []byte
	// state is the server's last description of it.
	state document.Node
}

func (t *task) request(ctx context.Context, method string, responses []byte) (Reply, error) {
	params := document.Obj().Set("taskId", t.id).Set("inputResponses", responses).Bytes()
	return t.client.roundTrip(ctx, Call{Method: method, Params: params, Answers: t.call.Answers})
}

// poll waits as long as the server asks, within reason, and fetches the state.
func (t *task) poll(ctx context.Context, intervalKey string) (Reply, error) {
	interval := 200 * time.Millisecond
	if ms, ok := t.state.Get(intervalKey).Float(); ok {
		interval = time.Duration(min(max(ms, 10), 2000)) * time.Millisecond
	}
	if t.state.Get("status").Is("working") || t.state.Get("status").Is("input_required") {
		if !Pause(ctx, interval) {
			return Reply{}, context.Cause(ctx)
		}
	}
	reply, err := t.request(ctx, "tasks/get", nil)
	t.state = reply.Result
	return reply, err
}

// abandon cancels the task if waiting for it failed.
func (t *task) abandon(err *error) {
	if *err != nil && t.client.Lost() == nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = t.request(ctx, "tasks/cancel", nil) // the failure that led here is the one to report
	}
}

// legacyTask runs a tool as a task of revision 2025-11-25.
func (c *Client) legacyTask(ctx context.Context, call Call) (reply Reply, err error) {
	call.Params = extend(call.Params, "task", []byte("{}"))
	reply, err = c.roundTrip(ctx, call)
	t := &task{c, call, reply.Result.At("task", "taskId").Raw(), reply.Result.Get("task")}
	if err != nil || t.id == nil {
		return reply, err
	}
	defer t.abandon(&err)
	for t.state.Get("status").Is("working") {
		if reply, err = t.poll(ctx, "pollInterval"); err != nil || reply.Error.Exists() {
			return reply, err
		}
	}
	// This blocks until the task ends, and the server's requests for input arrive meanwhile.
	return t.request(ctx, "tasks/result", nil)
}

// modernTask follows a task of the tasks extension to its end.
func (c *Client) modernTask(ctx context.Context, call Call, created Reply) (reply Reply, err error) {
	t := &task{c, call, created.Result.Get("taskId").Raw(), created.Result}
	defer t.abandon(&err)
	answered := map[string]bool{}
	for rounds := 0; ; {
		if reply, err = t.poll(ctx, "pollIntervalMs"); err != nil || reply.Error.Exists() {
			return reply, err
		}
		switch status := t.state.Get("status"); {
		case status.Is("completed"):
			reply.Result, reply.Tasked = t.state.Get("result"), true
			return reply, nil
		case status.Is("failed") && t.state.Get("error").Exists():
			reply.Result, reply.Error = document.Node{}, t.state.Get("error")
			return reply, nil
		case status.Is("input_required"):
			responses, err := c.respond(call.Answers, t.state.Get("inputRequests"), answered)
			if err != nil {
				return reply, err
			} else if responses == nil {
				continue
			}
			rounds++
			if rounds > MaxRounds {
				return reply, tooManyRounds()
			}
			if reply, err = t.request(ctx, "tasks/update", responses); err != nil || reply.Error.Exists() {
				return reply, err
			}
		case !status.Is("working"):
			return reply, finding.New("OPERATION_FAILED", "the task ended as %s, with no result", status).
				Quote(t.state.String()).Try("look at the server's log for why")
		}
	}
}
