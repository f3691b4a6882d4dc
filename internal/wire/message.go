package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcprove/mcprove/internal/document"
)

// Message is a JSON-RPC message as it was sent, right or wrong. A member that is not there is an absent node.
type Message struct {
	Whole                                      document.Node
	Version, ID, Method, Params, Result, Error document.Node
}

// Split takes a message apart.
func Split(whole document.Node) Message {
	m := Message{Whole: whole}
	for key, value := range whole.Members() {
		switch {
		case key.Is("jsonrpc"):
			m.Version = value
		case key.Is("id"):
			m.ID = value
		case key.Is("result"):
			m.Result = value
		case key.Is("method"):
			m.Method = value
		case key.Is("params"):
			m.Params = value
		case key.Is("error"):
			m.Error = value
		}
	}
	return m
}

// Code returns the code of an error reply, or 0.
func (m Message) Code() int {
	code, _ := m.Error.Get("code").Int()
	return int(code)
}

// plausible tells a message, however faulty, from a structured log line.
func (m Message) plausible() bool {
	return m.Version.Exists() || m.ID.Exists() && (m.Result.Exists() || m.Error.Kind() == document.Object)
}

var version = jsontext.Value(`"2.0"`)

// Request encodes a request or, with no id, a notification.
func Request(id []byte, method string, params []byte) []byte {
	text := append(make([]byte, 0, 64+len(id)+len(method)+len(params)), `{"jsonrpc":"2.0",`...)
	if id != nil {
		text = append(append(append(text, `"id":`...), id...), ',')
	}
	text, _ = jsontext.AppendQuote(append(text, `"method":`...), method)
	if params != nil {
		text = append(append(text, `,"params":`...), params...)
	}
	return append(text, '}')
}

// Success encodes a reply with a result.
func Success(id, result []byte) []byte {
	return document.Obj().Set("jsonrpc", version).Set("id", id).Set("result", result).Bytes()
}

// Failure encodes a reply with an error. Its data may be nil.
func Failure(id []byte, code int, message string, data []byte) []byte {
	failure := document.Obj().Set("code", document.Encode(code)).Text("message", message).Set("data", data).Bytes()
	return document.Obj().Set("jsonrpc", version).Set("id", id).Set("error", failure).Bytes()
}

// ErrTooLarge is the error of a message past the size limit.
var ErrTooLarge = errors.New("the message is over the size limit")

// ReadLine returns the next line, without its ending, in memory of its own. A last line needs no ending.
// Past the limit it returns ErrTooLarge at once, and leaves the reader inside the line.
func ReadLine(r *bufio.Reader, limit int) ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := r.ReadSlice('\n')
		size += len(piece)
		if err == nil {
			piece = bytes.TrimRight(piece, "\r\n")
			size -= min(size, 2)
		}
		switch {
		case size > limit:
			if err == nil {
				_ = r.UnreadByte() // the line's end, for SkipLine to find
			}
			return nil, ErrTooLarge
		case errors.Is(err, bufio.ErrBufferFull):
			pieces = append(pieces, bytes.Clone(piece))
		case err != nil && size == 0 && len(piece) == 0:
			return nil, err
		case pieces == nil:
			return append([]byte{}, piece...), nil
		default:
			return bytes.TrimRight(bytes.Join(append(pieces, piece), nil), "\r"), nil
		}
	}
}

// SkipLine reads past the end of the current line.
func SkipLine(r *bufio.Reader) {
	for err := bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		_, err = r.ReadSlice('\n')
	}
}

func readAll(r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if len(data) > limit {
		return nil, ErrTooLarge
	}
	return data, err
}
